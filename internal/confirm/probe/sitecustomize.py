"""Starts the probe in every Python that has this folder on its path, then steps aside."""

import os
import sys

_folder = os.path.dirname(__file__)
_path, _loaded = sys.path[:], set(sys.modules)
try:
    # A command may start any Python, and an older one has to run as it always did.
    if sys.version_info >= (3, 9):  # noqa: UP036
        # The program may have a `signal.py` or a `json.py` of its own. The probe must not import that,
        # and the program must not find the standard one loaded in its place.
        _theirs = set(map(os.path.abspath, os.environ.get("PYTHONPATH", "").split(os.pathsep)))
        sys.path.sort(key=_theirs.__contains__)
        import _unleak_process

        _unleak_process.start(_folder)
finally:
    # Native modules stay, so that both sides mean the same classes.
    for _name in set(sys.modules) - _loaded:
        if not _name.startswith("_") and _name not in sys.builtin_module_names:
            del sys.modules[_name]
    sys.path[:] = [entry for entry in _path if os.path.abspath(entry) != os.path.abspath(_folder)]
    # The module that this one hid takes its place. If there is none, `site` expects the ImportError.
    _this = sys.modules.pop("sitecustomize")
    __import__("sitecustomize")
