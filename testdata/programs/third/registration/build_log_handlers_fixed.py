import io
import logging


class BuildRun:
    def __init__(self, number):
        self.number = number
        self.transcript = io.StringIO()
        self.logger = logging.getLogger("ci.build")
        self.logger.setLevel(logging.INFO)
        self.logger.propagate = False
        self.handler = logging.StreamHandler(self.transcript)
        self.handler.setFormatter(logging.Formatter("%(levelname)s %(message)s"))
        self.logger.addHandler(self.handler)

    def step(self, name):
        output = f"{name}: src/module_{self.number}.c ... ok\n" * 200
        self.logger.info("step %s\n%s", name, output)

    def finish(self):
        self.logger.removeHandler(self.handler)
        return self.transcript.getvalue().count("ok")


def work_queue(builds):
    passed = 0
    for number in range(builds):
        run = BuildRun(number)
        for name in ("configure", "compile", "package"):
            run.step(name)
        passed += run.finish()
    return passed


if __name__ == "__main__":
    print(work_queue(125), "checks passed")
