# outcome: until-gc
"""A base class two files away files the handler in a tuple with its priority."""

import weakref

from .chat import ChatBot


def scenario():
    bot = ChatBot()
    assert bot.dispatch("ping") == ["pong"]
    return weakref.ref(bot)
