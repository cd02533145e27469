import enum
from functools import lru_cache

import numpy as np
from fastapi import Depends, FastAPI
from fastapi.testclient import TestClient


class Language(str, enum.Enum):
    en = "en"
    de = "de"
    fr = "fr"

    @lru_cache(maxsize=None)
    def stopwords(self):
        return frozenset({"en": "the a", "de": "der die", "fr": "le la"}[self.value].split())


@lru_cache(maxsize=None)
def get_settings():
    return {"dim": 64}


app = FastAPI()
_models = {}


def get_model(language: Language, settings=Depends(get_settings)):
    if language not in _models:
        _models[language] = np.ones((5000, settings["dim"]))
    return _models[language]


@app.get("/embed/{language}")
def embed(language: Language, text: str, table=Depends(get_model)):
    rows = [hash(word) % len(table) for word in text.split() if word not in language.stopwords()]
    return {"norm": float(np.linalg.norm(table[rows].sum(0)))}


if __name__ == "__main__":
    with TestClient(app) as client:
        for n in range(200):
            assert client.get(f"/embed/{('en', 'de', 'fr')[n % 3]}", params={"text": f"the word {n}"}).is_success
