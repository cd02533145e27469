from .core import Service


class ChatBot(Service):
    reply = "pong"

    def __init__(self):
        super().__init__()
        self.on("ping", self.handle_ping, priority=5)  # leak

    def handle_ping(self):
        return self.reply
