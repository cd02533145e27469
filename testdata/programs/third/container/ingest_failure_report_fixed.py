import logging
import struct

log = logging.getLogger("ingest")


class BadFrame(Exception):
    pass


def read_capture(number):
    version = 2 if number % 3 else 7
    return struct.pack(">HI", version, number) + bytes([number % 251]) * 900_000


def decode(capture):
    version, serial = struct.unpack_from(">HI", capture)
    samples = bytearray(capture[6:])
    if version != 2:
        raise BadFrame(f"capture {serial}: unknown version {version}")
    return sum(samples[::4096])


class Importer:
    def __init__(self):
        self.checksum = 0
        self.failures = []

    def handle(self, number):
        try:
            self.checksum ^= decode(read_capture(number))
        except BadFrame as error:
            log.info("skipping %s", number)
            self.failures.append((number, str(error)))

    def report(self):
        print(f"checksum {self.checksum}, {len(self.failures)} skipped")
        for number, reason in self.failures[:3]:
            print(" ", number, reason)


importer = Importer()
for number in range(300):
    importer.handle(number)
importer.report()
