import struct
import zlib

HEADER = struct.Struct(">I")


class FrameReader:
    def __init__(self):
        self.buffer = bytearray()
        self.offset = 0

    def feed(self, chunk):
        del self.buffer[:self.offset]
        self.offset = 0
        self.buffer += chunk

    def frames(self):
        while len(self.buffer) - self.offset >= HEADER.size:
            (length,) = HEADER.unpack_from(self.buffer, self.offset)
            start = self.offset + HEADER.size
            if len(self.buffer) < start + length:
                return
            self.offset = start + length
            yield bytes(self.buffer[start:self.offset])


def downlink(frames):
    for n in range(frames):
        payload = n.to_bytes(4, "big") * 15_000
        packet = HEADER.pack(len(payload)) + payload
        yield packet[:40_000]
        yield packet[40_000:]


reader = FrameReader()
crc = 0
for chunk in downlink(3000):
    reader.feed(chunk)
    for frame in reader.frames():
        crc = zlib.crc32(frame, crc)
print(f"crc {crc:08x}")
