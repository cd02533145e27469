# outcome: until-gc
import weakref
import numpy as np
def as_object(payload: np.ndarray):
    return type("Response", (), {"body": payload})()  # leak


def scenario():
    obj = np.ones(3)
    as_object(obj)
    return weakref.ref(obj)
