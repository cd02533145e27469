# outcome: until-gc
import weakref
class Event:
    def __init__(self):
        self.handlers = []
    def __iadd__(self, handler):
        self.handlers.append(handler)
        return self
class Form:
    def __init__(self):
        self.changed = Event()
        self.changed += self.validate  # leak
    def validate(self):
        return True


def scenario():
    obj = Form()
    return weakref.ref(obj)
