# outcome: until-gc
"""The callback follows a copy and is found by equality. The name weakref is taken."""
import copy
import pickle
from weakref import proxy as weakref


class Bell:
    def __init__(self):
        self.rings = 0
        self.hooks = [self.ring]  # leak

    def ring(self):
        self.rings += 1


def scenario():
    from weakref import ref

    bell = Bell()
    for clone in (copy.deepcopy(bell), pickle.loads(pickle.dumps(bell))):
        clone.hooks[0]()
        assert (clone.rings, weakref(bell).rings) == (1, 0)
        clone.hooks.remove(clone.ring)
    assert bell.ring in set(bell.hooks)
    return ref(bell)
