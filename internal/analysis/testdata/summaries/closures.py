import sys


def captured(data):
    def read(default=None):
        return data

    return read


def knot(data):
    def walk(depth):
        return data if depth == 0 else walk(depth - 1)

    return walk(3)


def local_class(data):
    class Reader:
        def read(self):
            return data

    return Reader


def kept_exception(work):
    try:
        work()
    except OSError as error:
        return error


def own_frame(data):
    return sys._getframe()
