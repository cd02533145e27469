"""The source knows each of these holders by another name than the heap does."""
import dataclasses, functools, heapq, io, queue, signal, weakref


def blob():
    return b"x" * (200_000 + len(SEEN))


SEEN, TICKETS, PENDING = [], [], queue.Queue()


def collect(into, item):
    into.append(item)  # holder: main():rows


class Writer:
    def __init__(self, sink):
        self.sink = sink

    def write(self, item):
        self.sink.append(item)  # holder: main():lines


class Base:
    registry = {}

    def __init__(self):
        self.data = blob()
        self.registry[id(self)] = self  # holder: __main__.Base.registry


class Plugin(Base): ...


class Table(dict):
    def __missing__(self, key):
        value = self[key] = blob()  # holder: main():table
        return value


@dataclasses.dataclass
class Chat:
    _turns: list = dataclasses.field(default_factory=list)

    @property
    def turns(self):
        return self._turns


def memoize(function):
    results = {}

    @functools.wraps(function)
    def wrapper(key):
        if key not in results:
            results[key] = function(key)  # holder: __main__.lookup.results
        return results[key]

    return wrapper


@memoize
def lookup(key):
    return blob()


class Bag: ...


class State:
    def __init__(self, **fields):
        self.fields = fields

    def __getattr__(self, name):
        return self.fields[name]


def on_request(request):
    request.state.audit.append(blob())  # holder: main():app.state.fields['audit']


def release(data): ...


def main():
    rows, lines, table, chat, bag, text = [], [], Table(), Chat(), Bag(), io.BytesIO()
    writer, groups = Writer(lines), {"a": [], "b": []}
    app = Bag()
    app.state = State(audit=[])
    SEEN.append(None)
    for step in range(32):
        collect(rows, blob())
        writer.write(blob())
        Plugin()
        [on_request][0](app)
        table[step]
        chat.turns.append(blob())  # holder: main():chat._turns
        lookup(step)
        heapq.heappush(TICKETS, (step, blob()))  # holder: __main__.TICKETS
        PENDING.put(blob())  # holder: __main__.PENDING.queue
        setattr(bag, f"field{step}", blob())  # holder: main():bag
        text.write(blob())  # holder: main():text
        weakref.finalize(Base, release, blob())  # holder: weakref.finalize._registry
        for name, group in groups.items():
            if name == "a":
                group += [blob()]  # holder: main():groups['a']
        print(len(rows), PENDING.qsize(), text.tell(), file=io.StringIO())
        if step % 8 == 7:
            signal.raise_signal(signal.SIGUSR2)


main()
