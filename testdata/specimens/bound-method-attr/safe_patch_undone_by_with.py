# outcome: freed
"""A context manager patches in its constructor and restores in __exit__."""
import weakref


class Redirect:
    def __init__(self, stream, write):
        self.stream, self.previous = stream, stream.sink
        stream.sink = write

    def __enter__(self):
        pass

    def __exit__(self, *exc_info):
        self.stream.sink = self.previous


class Stream:
    sink = None


class Recorder:
    def __init__(self):
        self.stream = Stream()

    def write(self, text):
        self.last = text

    def record(self):
        with Redirect(self.stream, self.write):
            self.stream.sink("a")


def scenario():
    recorder = Recorder()
    recorder.record()
    assert recorder.last == "a"
    return weakref.ref(recorder)
