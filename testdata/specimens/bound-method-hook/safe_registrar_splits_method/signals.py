import weakref


class Signal:
    def __init__(self):
        self._slots = []

    def connect(self, slot):
        self._slots.append((weakref.ref(slot.__self__), slot.__func__))

    def emit(self, *args):
        for ref, function in self._slots:
            if (receiver := ref()) is not None:
                function(receiver, *args)
