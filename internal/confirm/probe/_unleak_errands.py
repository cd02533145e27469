"""Leave long work on the heap to a copy of the process, so that the process need not wait for it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import _unleak_clone
from _unleak_native import Folder, libc


class Errands:
    """Starts the copies of one process. unleak watches them, and says by a file `crowded` when there are enough."""

    def __init__(self, folder: Folder, pid: int, write: Callable[[str, dict[str, object]], None]) -> None:
        self._folder, self._pid, self._write = folder, pid, write
        self._starting = 0

    def start(self, announce: Callable[[int], None], work: Callable[[], None]) -> str:
        """Start work in a copy. Return why not, or nothing."""
        self._starting += 1
        try:
            return _unleak_clone.in_copy(announce, work)
        finally:
            self._starting -= 1

    def welcome(self) -> bool:
        """Tell whether this is a time for a copy that the process could do without."""
        return not self._starting and libc.access(self._folder.path("crowded"), 0) != 0

    def report(self, work: Callable[[], None]) -> bool:
        """Have a copy write the report. Tell whether that has begun."""
        return not self.start(lambda copy: self._write("reporter", {"copy": copy}), work)

    def look(self, work: Callable[[], dict[str, Any]]) -> bool:
        """Have a copy count the garbage that is about to be collected. Tell whether that has begun."""
        return self.welcome() and not self.start(
            lambda copy: self._write("looker", {"copy": copy}), lambda: self._write("look", work())
        )

    def cost(self) -> float | None:
        """Return the CPU time of the last look, which unleak writes once that copy is gone."""
        cost = self._folder.take(f"{self._pid}.cost")
        return None if cost is None else float(cost)
