import threading
import time
import zlib


class EditorSession:
    """A document opened for editing; the lease is renewed while it is open."""

    def __init__(self, name):
        self.name = name
        self.buffer = bytearray(f"{name}: quarterly figures\n".encode() * 50_000)
        self.renewed = time.monotonic()
        self.closed = threading.Event()
        self.heartbeat = threading.Thread(target=self._renew_lease, daemon=True)
        self.heartbeat.start()

    def _renew_lease(self):
        while not self.closed.wait(30):
            self.renewed = time.monotonic()

    def __enter__(self):
        return self

    def __exit__(self, *exc_info):
        self.saved_crc = zlib.crc32(self.buffer)
        self.closed.set()
        self.heartbeat.join()

    def stamp(self, text):
        self.buffer[:len(text)] = text


def approve_all(names):
    for name in names:
        with EditorSession(name) as session:
            session.stamp(b"APPROVED")
    return session.saved_crc


if __name__ == "__main__":
    print(approve_all(f"report-{n:04d}" for n in range(115)))
