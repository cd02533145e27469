# outcome: forever
# expect: miss -- what a metaclass's super().__call__ returns is not known to be an instance
import weakref
class Tracked(type):
    def __init__(cls, *args):
        super().__init__(*args)
        cls.instances = []
    def __call__(cls, *args, **kwargs):
        instance = super().__call__(*args, **kwargs)
        cls.instances.append(instance)  # leak
        return instance
class Job(metaclass=Tracked):
    pass


def scenario():
    obj = Job()
    return weakref.ref(obj)
