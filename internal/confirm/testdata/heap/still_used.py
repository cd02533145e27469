"""Every finding's chain exists, on objects that the program goes on using."""
import atexit
import functools
import logging

REGISTRY = []


class Engine:
    def __init__(self):
        self.step = self.run
        REGISTRY.append(self)
        atexit.register(self.run)
        logging.getLogger("engine").addHandler(logging.StreamHandler(self))

    def run(self):
        pass

    @functools.cache
    def plan(self):
        return 1


ENGINES = {}


def scenario():
    engine = ENGINES[len(ENGINES)] = Engine()
    engine.plan()
