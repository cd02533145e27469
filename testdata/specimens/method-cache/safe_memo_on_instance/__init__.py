# outcome: freed
import weakref
from .memo import memoize_method
class Mesh:
    @memoize_method
    def area(self, unit):
        return 1


def scenario():
    obj = Mesh()
    obj.area("m")
    return weakref.ref(obj)
