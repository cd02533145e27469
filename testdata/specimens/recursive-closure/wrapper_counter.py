# outcome: until-gc
# expect: miss -- a returned wrapper is taken to be made once for its function
import functools
import weakref
def counted(fn):
    @functools.wraps(fn)
    def wrapper(*args):  # leak
        wrapper.calls += 1
        return fn(*args)
    wrapper.calls = 0
    return wrapper
class Job:
    def step(self):
        pass
    def run(self):
        counted(self.step)()


def scenario():
    obj = Job()
    obj.run()
    return weakref.ref(obj)
