"""Say where the claims of the models' rows differ from the libraries that this Python has.

Standard input is a JSON list of claims, as agreement_test.go makes them. Standard output is
a JSON list with an answer for each: its "fault", or the package that is "missing", or neither.
"""

from __future__ import annotations

import fnmatch
import importlib.util
import inspect
import json
import os
import pkgutil
import sys
import typing
import warnings
from collections.abc import Callable
from typing import Any

# The first Python that has a name, where that is not every one.
SINCE = {
    "codecs.unregister": (3, 10),
    "enum.StrEnum": (3, 11),
    "sqlite3.Connection.create_window_function": (3, 11),
    "sys.exception": (3, 11),
    "typing.override": (3, 12),
    "uuid.uuid7": (3, 14),
}
POSITIONAL = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)


def set_up_django() -> None:
    """Django's modules cannot be imported without settings."""
    settings = pkgutil.resolve_name("django.conf.settings")
    settings.configure(INSTALLED_APPS=["django.contrib.auth", "django.contrib.contenttypes"])
    pkgutil.resolve_name("django.setup")()


def find(name: str) -> list[Any]:
    """Return what a qualified name stands for. Its last part may be a pattern."""
    owner, _, last = name.rpartition(".")
    try:
        holder = pkgutil.resolve_name(owner)
        if "*" in last:
            return [getattr(holder, match) for match in fnmatch.filter(dir(holder), last)]
        # A signal of a Qt class has its methods only on an instance.
        if type(holder).__name__ in {"Signal", "pyqtSignal"} and not hasattr(holder, last):
            class_name, _, signal = owner.rpartition(".")
            holder = getattr(pkgutil.resolve_name(class_name)(), signal)
        # Every class has a __call__, which is its constructor. That of a function is its result's.
        if last == "__call__" and inspect.isfunction(holder):
            return [None]
        if last == "__call__" and not any(last in vars(base) for base in holder.__mro__):
            return []
        return [getattr(holder, last)]
    except (ImportError, AttributeError):
        return []


def parameters_of(name: str, function: Callable[..., object]) -> list[inspect.Parameter] | None:
    """Return the parameters without the receiver, or None if the function does not tell."""
    try:
        parameters = list(inspect.signature(function).parameters.values())
    except (TypeError, ValueError):
        return None
    # PySide2 lists the receiver of a constructor.
    if inspect.isclass(function):
        return [p for p in parameters if p.name != "self"]
    owner, _, last = name.rpartition(".")
    holder = pkgutil.resolve_name(owner)
    holder = typing.get_origin(holder) or holder
    unbound = inspect.isfunction(function) or inspect.ismethoddescriptor(function)
    if inspect.isclass(holder) and unbound and not isinstance(inspect.getattr_static(holder, last), staticmethod):
        return parameters[1:] if parameters and parameters[0].kind in POSITIONAL else parameters
    return parameters


def compare(claimed: list[str], positional_only: int, actual: list[inspect.Parameter]) -> str:
    """Return how a call could give an argument to another parameter than the row says, or ""."""
    positional = [p for p in actual if p.kind in POSITIONAL]
    kinds = {p.kind for p in actual}
    any_position, any_keyword = inspect.Parameter.VAR_POSITIONAL in kinds, inspect.Parameter.VAR_KEYWORD in kinds
    for i, name in enumerate(claimed):
        if i >= len(positional):
            if not any_keyword and not any_position and all(p.name != name for p in actual):
                return f"it has no parameter `{name}`"
        elif positional[i].kind is inspect.Parameter.POSITIONAL_ONLY:
            if any_keyword and i >= positional_only:
                return f"`{name}` is positional only, and a keyword of that name goes elsewhere"
        elif positional[i].name != name:
            return f"parameter {i + 1} is `{positional[i].name}`, not `{name}`"
        elif i < positional_only:
            return f"`{name}` can be passed as a keyword"
    return ""


def judge(claim: dict[str, Any]) -> dict[str, str]:
    """Check that one of the names exists, and that each which does has the parameters."""
    packages = {name: name.partition(".")[0] for name in claim["names"]}
    names = [name for name, package in packages.items() if importlib.util.find_spec(package)]
    if not names:
        return {"missing": packages[claim["names"][0]]}
    found = [(name, thing) for name in names for thing in find(name)]
    if not found and all(sys.version_info >= SINCE.get(name, ()) for name in names):
        return {"fault": f"{names[0]} does not exist"}
    for name, thing in found if claim["params"] else ():
        actual = parameters_of(name, thing)
        if actual is not None and (fault := compare(claim["params"], claim["positionalOnly"], actual)):
            return {"fault": f"{name}: {fault}"}
    return {}


def main() -> None:
    """Answer the claims on standard input."""
    warnings.simplefilter("ignore")
    with os.fdopen(os.dup(1), "w") as answers:
        os.dup2(2, 1)  # What a library prints must not be taken for an answer.
        if importlib.util.find_spec("django"):
            set_up_django()
        json.dump([judge(claim) for claim in json.load(sys.stdin)], answers)


if __name__ == "__main__":
    main()
