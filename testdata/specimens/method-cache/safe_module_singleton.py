# outcome: freed
"""The only instance is made at import, so its cached method keeps nothing that could go."""

import weakref
from functools import lru_cache


class _Translations:
    words = {"cat": "chat"}

    @lru_cache(maxsize=None)  # note ULK007
    def get(self, word):
        return self.words.get(word, word)


translations = _Translations()


class Label:
    def __init__(self, word: str):
        self.text = translations.get(word)


def scenario():
    label = Label("cat")
    assert label.text == "chat"
    return weakref.ref(label)
