class Observable:
    def __init__(self):
        self._observers = set()

    def observe(self, observer):
        self._observers.add(observer)

    def changed(self, value):
        for observer in self._observers:
            observer(value)
