import numpy as np


class Track:
    def __init__(self, track_id, position, crop, frame_no):
        self.id = track_id
        self.position = position
        self.crop = crop
        self.last_seen = frame_no


class CentroidTracker:
    def __init__(self, max_age=5, max_distance=30):
        self.max_age = max_age
        self.max_distance = max_distance
        self.next_id = 0
        self.tracks = []

    def update(self, frame_no, frame, detections):
        alive = [t for t in self.tracks if frame_no - t.last_seen <= self.max_age]
        self.tracks = list(alive)
        for x, y in detections:
            crop = frame[y : y + 240, x : x + 240].copy()
            match = next((t for t in alive if np.hypot(t.position[0] - x, t.position[1] - y) < self.max_distance), None)
            if match is None:
                self.tracks.append(Track(self.next_id, (x, y), crop, frame_no))
                self.next_id += 1
            else:
                match.position, match.crop, match.last_seen = (x, y), crop, frame_no
        return alive


def camera(frames):
    for n in range(frames):
        yield np.full((720, 1280, 3), n % 255, np.uint8)


def detect(frame, rng):
    return [(int(rng.integers(1000)), int(rng.integers(480))) for _ in range(3)]


if __name__ == "__main__":
    rng = np.random.default_rng(1)
    tracker = CentroidTracker()
    for frame_no, frame in enumerate(camera(350)):
        tracker.update(frame_no, frame, detect(frame, rng))
    print("vehicles counted:", tracker.next_id)
