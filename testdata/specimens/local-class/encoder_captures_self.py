# outcome: until-gc
"""A JSON encoder class inside a method captures the method's object."""

import json
import weakref

import numpy as np


class Results:
    def __init__(self):
        self.scores = np.array([0.123])
        self.digits = 1

    def to_json(self):
        class Encoder(json.JSONEncoder):  # leak
            def default(encoder, value):  # leak
                return value.round(self.digits).tolist()  # leak

        return json.dumps(self.scores, cls=Encoder)


def scenario():
    results = Results()
    assert results.to_json() == "[0.1]"
    return weakref.ref(results)
