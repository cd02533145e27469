# outcome: until-gc
"""A property's setter tells the new strategy who owns it."""

import io
import weakref


class Compression:
    def attach(self, archive):
        self.archive = archive  # leak


class Archive:
    def __init__(self):
        self.file = io.BytesIO()
        self.compression = Compression()  # leak

    @property
    def compression(self):
        return self._compression

    @compression.setter
    def compression(self, value):
        self._compression = value  # leak
        value.attach(self)  # leak


def scenario():
    archive = Archive()
    assert archive.compression.archive is archive
    return weakref.ref(archive)
