"""Starts the probe in every Python that has this folder on its path, then steps aside."""

import os
import sys

_folder = os.path.dirname(__file__)
try:
    # A command may start any Python, and an older one has to run as it always did.
    if sys.version_info >= (3, 9):  # noqa: UP036
        import _unleak_process

        _unleak_process.start(_folder)
finally:
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != os.path.abspath(_folder)]
    # The module that this one hid takes its place. If there is none, `site` expects the ImportError.
    _this = sys.modules.pop("sitecustomize")
    __import__("sitecustomize")
