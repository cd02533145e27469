from .bus import Bus


class Audit:
    def __init__(self):
        self.seen = []
        self.bus = Bus()
        self.bus.subscribe("login", self._note)

    def _note(self, user):
        self.seen.append(user)

    def _detach(self):
        self.bus.unsubscribe("login", self._note)

    def close(self):
        self._detach()
