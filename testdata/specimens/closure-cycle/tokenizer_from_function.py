# outcome: until-gc
"""A free function gives a wrapper a shortcut that captures the wrapper."""

import weakref

from tokenizers import Tokenizer
from tokenizers.models import WordLevel


class Codec:
    def __init__(self, vocabulary):
        self.backend = Tokenizer(WordLevel(vocabulary, unk_token="?"))


def with_shortcuts(codec):
    def ids(text):
        return codec.backend.encode(text).ids

    codec.ids = ids  # leak
    return codec


def scenario():
    codec = with_shortcuts(Codec({"?": 0, "hi": 1}))
    assert codec.ids("hi") == [1]
    return weakref.ref(codec)
