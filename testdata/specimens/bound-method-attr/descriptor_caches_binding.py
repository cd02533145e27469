# outcome: until-gc
"""A descriptor binds its function once and keeps the result in the instance's __dict__."""

import functools
import weakref


class command:
    def __init__(self, function):
        self.function = function

    def __set_name__(self, owner, name):
        self.name = name

    def __get__(self, instance, owner=None):
        if instance is None:
            return self
        bound = functools.partial(self.function, instance)
        instance.__dict__[self.name] = bound  # leak
        return bound


class Shell:
    @command  # leak
    def echo(self, text):
        return text


def scenario():
    shell = Shell()
    assert shell.echo("hi") == "hi"
    return weakref.ref(shell)
