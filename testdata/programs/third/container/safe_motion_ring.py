from collections import deque

import numpy as np


class MotionDetector:
    def __init__(self, depth):
        self.frames = deque(maxlen=depth)
        self.strongest = []

    def push(self, number, frame):
        if self.frames:
            change = float(np.abs(frame - self.frames[0]).mean())
            self.strongest.append((change, number, frame))
            self.strongest.sort(key=lambda entry: entry[0], reverse=True)
            del self.strongest[5:]
        self.frames.append(frame)


def camera(count):
    rng = np.random.default_rng(2)
    for _ in range(count):
        yield rng.random((360, 480), dtype=np.float32)


if __name__ == "__main__":
    detector = MotionDetector(depth=25)
    for number, frame in enumerate(camera(500)):
        detector.push(number, frame)
    print([number for _, number, _ in detector.strongest])
