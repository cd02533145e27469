# outcome: forever
# expect: warning
"""__init_subclass__ lists every subclass, also one made inside a function."""

import weakref


class Command:
    known = []

    def __init_subclass__(cls, **kwargs):
        super().__init_subclass__(**kwargs)
        Command.known.append(cls)  # leak


def make_command(verb):
    return type(verb.title(), (Command,), {})  # leak


def scenario():
    return weakref.ref(make_command("deploy"))
