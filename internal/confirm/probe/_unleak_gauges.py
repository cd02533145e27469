"""What a process has to find out about itself for its snapshots to be timed."""

from __future__ import annotations

import sys
from contextlib import suppress

from _unleak_heap_marks import Project
from _unleak_heap_objects import loaded

# So many new modules account for the growth of memory, even if their import is over.
MANY_MODULES = 50
# An import that brings no new module for so many looks is a program that does its work at module level.
MOST_IDLE_LOOKS = 4


class Imports:
    """Tells growth that comes of importing from the rest."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._modules = len(sys.modules)
        self._idle = 0

    def explain_growth(self) -> bool:
        """Tell whether the time since the last call went into imports."""
        new = len(sys.modules) - self._modules
        self._modules += new
        self._idle = 0 if new > 0 else self._idle + 1
        if new >= MANY_MODULES:
            return True
        importing = list(loaded("_frozen_importlib", "_module_locks") or ())
        return self._idle <= MOST_IDLE_LOOKS and not all(self._project.file(loaded(n, "__file__")) for n in importing)


def host_bytes() -> int:
    """Return this process's memory on Linux as unleak counts it, or 0."""
    with suppress(OSError), open("/proc/self/status", "rb") as status:
        counted = (b"RssAnon:", b"RssShmem:", b"VmSwap:")
        return sum(int(line.split()[1]) << 10 for line in status if line.startswith(counted))
    return 0


def uses_cuda() -> bool:
    """Tell whether the program has initialised CUDA in this process."""
    return bool(loaded("torch.cuda", "_initialized")) and not _inherits_cuda()


def _inherits_cuda() -> bool:
    forked = loaded("torch._C", "_cuda_isInBadFork")
    return bool(forked and forked())


def cuda_bytes() -> int | None:
    """Return what torch has allocated on all devices, or None if this process is not going to have any.

    This reads the allocator's own counts, and so makes no context on any device.
    """
    statistics = loaded("torch._C", "_cuda_memoryStats")
    if not uses_cuda():
        loading = "torch" in sys.modules and "torch.cuda" not in sys.modules
        return 0 if loading or (statistics and not _inherits_cuda()) else None
    total = 0
    for device in range(len(loaded("torch.cuda", "default_generators"))):
        with suppress(RuntimeError, LookupError):
            total += statistics(device)["allocated_bytes"]["all"]["current"]
    return total


def out_of_memory(error: BaseException | None) -> bool:
    """Tell whether an exception, or one that led to it, says that memory ran out on the host or a device."""
    for _ in range(8):
        if error is None:
            break
        if isinstance(error, MemoryError) or type(error).__name__ == "OutOfMemoryError":
            return True
        said = error.args[0] if isinstance(error, RuntimeError) and error.args else None
        if type(said) is str and ("out of memory" in said or "can't allocate memory" in said):
            return True
        error = error.__cause__ or error.__context__
    return False
