# outcome: until-gc
# expect: miss -- the frame in the traceback is that of the unseen with statement
import weakref
class Capture:
    def __enter__(self):
        return self
    def __exit__(self, kind, value, tb):
        self.error = value  # leak
        return True


def scenario():
    with Capture() as obj:
        raise ValueError
    return weakref.ref(obj)
