import atexit
import functools
import threading

ALL = []
current = None


def enrolled(value):
    ALL.append(value)


def made_global(value):
    global current
    current = value


class Job:
    def at_exit(self):
        atexit.register(self.at_exit)

    @functools.cache
    def cached(self, key):
        return key

    def loop(self):
        while True:
            pass

    def started(self):
        threading.Thread(target=self.loop).start()
