from collections import defaultdict


class Bus:
    def __init__(self):
        self._topics = defaultdict(list)

    def subscribe(self, topic, callback):
        self._topics[topic].append(callback)

    def unsubscribe(self, topic, callback):
        self._topics[topic].remove(callback)

    def publish(self, topic, value):
        for callback in self._topics[topic]:
            callback(value)
