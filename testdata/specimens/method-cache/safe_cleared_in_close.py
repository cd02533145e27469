# outcome: freed
import functools
import weakref
class Archive:
    @functools.lru_cache(maxsize=None)
    def member(self, name):
        return name
    def close(self):
        self.member.cache_clear()


def scenario():
    obj = Archive()
    obj.member("a")
    obj.close()
    return weakref.ref(obj)
