import collections, functools, signal

from shelf import Shelf, remember


def blob():
    return b"x" * (200_000 + len(BY_USER))


BY_USER = collections.defaultdict(list)
NAMES = {}


class Job:
    finished = set()

    def __init__(self):
        self.data = blob()

    def finish(self):
        Job.finished.add(self)  # holder: __main__.Job.finished


class Log:
    __slots__ = ("__text",)

    def __init__(self):
        self.__text = b""

    def write(self, line):
        self.__text += line  # holder: main():log._Log__text


class Link:
    def __init__(self, previous):
        self.previous, self.data = previous, blob()


class Channel:
    def __init__(self):
        self.backlog = collections.deque()


@functools.cache  # holder: __main__.render
def render(number):
    return blob()


def note(value, notes=[]):
    notes.append(value)  # holder: __main__.note.notes


def counter():
    seen = []

    def count(value):
        seen.append(value)  # holder: main():count.seen

    return count


def main():
    log, count, newest, shelf = Log(), counter(), None, Shelf()
    channels = [Channel() for _ in range(8)]
    curves = {"train": [], "val": []}
    window = collections.deque(maxlen=8)
    for step in range(32):
        BY_USER[step].append(blob())  # holder: __main__.BY_USER
        for part in range(100):
            NAMES[f"{step:1000}{part:1000}"] = None  # holder: __main__.NAMES
        Job().finish()
        log.write(blob())
        render(step)
        note(blob())
        count(blob())
        newest = Link(newest)  # holder: main():newest
        channels[step % 8].backlog.append(blob())  # holder: main():channels[...].backlog
        curves["train"].append(step)
        curves["val"].append(blob())  # holder: main():curves['val']
        window.append(blob())
        shelf.put(blob())
        remember(step, blob())
        if step % 8 == 7:
            signal.raise_signal(signal.SIGUSR2)


main()
