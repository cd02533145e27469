import atexit
import shutil
import tempfile
import zlib
from array import array
from pathlib import Path


class Workspace:
    """Scratch directory and decoded audio of one upload."""

    def __init__(self, upload_id):
        self.directory = Path(tempfile.mkdtemp(prefix="transcode-"))
        self.samples = array("h", [upload_id, -upload_id]) * 200_000
        atexit.register(self.cleanup)

    def write_preview(self):
        target = self.directory / "preview.raw"
        target.write_bytes(self.samples[:4000].tobytes())
        return target

    def cleanup(self):
        shutil.rmtree(self.directory, ignore_errors=True)
        atexit.unregister(self.cleanup)


def handle_upload(upload_id):
    workspace = Workspace(upload_id)
    try:
        return zlib.crc32(workspace.write_preview().read_bytes())
    finally:
        workspace.cleanup()


def worker(messages):
    for message in messages:
        print(message["id"], handle_upload(message["id"]))


if __name__ == "__main__":
    worker({"id": n} for n in range(180))
