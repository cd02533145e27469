class Bus:
    def __init__(self):
        self.topics = {}
    def subscribe(self, topic, fn):
        self.topics.setdefault(topic, []).append(fn)
    def unsubscribe(self, topic, fn):
        self.topics[topic].remove(fn)
_bus = None
def get_bus():
    global _bus
    if _bus is None:
        _bus = Bus()
    return _bus
