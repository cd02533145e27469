"""The way to C, in a Python that has one, and the folder through which the probe and unleak talk."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from time import sleep
from typing import Any

ctypes: Any
try:
    ctypes = __import__("ctypes")
except ImportError:
    ctypes = None

# Its calls keep the GIL. In a snapshot's child, to release that is to deal with threads that are gone.
libc: Any = ctypes.PyDLL(None, use_errno=True) if ctypes and sys.platform == "linux" else None


class Folder:
    """The probe's folder. A file appears in it whole."""

    def __init__(self, path: str) -> None:
        self._path = path

    def path(self, name: str) -> bytes:
        """Return where a file is."""
        return os.fsencode(os.path.join(self._path, name))

    def write(self, name: str, parts: Iterable[bytes]) -> None:
        """Make or replace a file."""
        with open(self.path(f"{name}.draft"), "wb") as draft:
            draft.writelines(parts)
        os.replace(self.path(f"{name}.draft"), self.path(name))

    def take(self, name: str) -> bytes | None:
        """Remove a file and return what it held, if it is there."""
        try:
            with open(self.path(name), "rb") as file:
                content = file.read()
            os.remove(self.path(name))
        except OSError:
            return None
        return content

    def pause(self, seconds: float) -> bool:
        """Wait a moment, and tell whether unleak is still there to write."""
        sleep(seconds)
        return os.path.isdir(self._path)


def _checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


class HeldFolder(Folder):
    """The same without releasing the GIL, which a busy program takes 5 ms to give back."""

    def __init__(self, path: str, unleak: int) -> None:
        super().__init__(path)
        self._unleak = unleak

    def write(self, name: str, parts: Iterable[bytes]) -> None:
        draft = self.path(f"{name}.draft")
        file = _checked(libc.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_CLOEXEC, 0o600))
        try:
            for part in parts:
                while part:
                    part = part[_checked(libc.write(file, part, ctypes.c_size_t(len(part)))) :]
        finally:
            libc.close(file)
        _checked(libc.rename(draft, self.path(name)))

    def take(self, name: str) -> bytes | None:
        file = libc.open(self.path(name), os.O_RDONLY | os.O_CLOEXEC)
        if file < 0:
            return None
        content, buffer = b"", ctypes.create_string_buffer(1 << 16)
        while (count := libc.read(file, buffer, ctypes.c_size_t(len(buffer)))) > 0:
            content += buffer.raw[:count]
        libc.close(file)
        libc.unlink(self.path(name))
        return content

    def pause(self, seconds: float) -> bool:
        libc.usleep(int(seconds * 1e6))
        return bool(libc.access(self.path(""), os.F_OK) == 0 and libc.kill(self._unleak, 0) == 0)
