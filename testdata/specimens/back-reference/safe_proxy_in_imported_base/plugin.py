import weakref


class Plugin:
    def __init__(self, host):
        self.host = weakref.proxy(host)
