# outcome: freed
import weakref
class Lexer:
    def run(self):
        self.state = self._start
        while self.state is not None:
            self.state = self.state()
    def _start(self):
        return self._end
    def _end(self):
        return None


def scenario():
    obj = Lexer()
    obj.run()
    return weakref.ref(obj)
