# outcome: forever
"""A method memoizes by hand in a dict on the class, with self in the key."""

import weakref


class Mesh:
    _area_cache = {}

    def __init__(self, faces):
        self.faces = faces

    def area(self, scale):
        key = (self, scale)
        if key not in self._area_cache:
            self._area_cache[key] = sum(self.faces) * scale  # leak
        return self._area_cache[key]


def scenario():
    mesh = Mesh([1, 2])
    assert mesh.area(2) == 6
    return weakref.ref(mesh)
