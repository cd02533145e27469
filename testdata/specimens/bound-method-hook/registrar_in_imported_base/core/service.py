class Service:
    def __init__(self):
        self._routes = {}

    def on(self, event, handler, *, priority=0):
        self._routes.setdefault(event, []).append((priority, handler))

    def dispatch(self, event):
        return [handler() for _, handler in self._routes[event]]
