import io
import logging

logger = logging.getLogger("etl")
logger.setLevel(logging.INFO)
logger.propagate = False


def load_partition(day):
    for chunk in range(4):
        rejected = ", ".join(str(day * 10_000 + n) for n in range(1200))
        logger.info("chunk %d rejected rows: %s", chunk, rejected)
    return 4


class TaskRunner:
    FORMAT = "%(asctime)s %(levelname)s %(message)s"

    def __init__(self):
        self.succeeded = 0

    def run(self, task, *args):
        """Run a task and return what it logged."""
        output = io.StringIO()
        handler = logging.StreamHandler(output)
        handler.setFormatter(logging.Formatter(self.FORMAT))
        logger.addHandler(handler)
        try:
            task(*args)
            self.succeeded += 1
        except Exception:
            logger.exception("task failed")
        finally:
            logger.removeHandler(handler)
            handler.close()
        return output.getvalue()


if __name__ == "__main__":
    runner = TaskRunner()
    for day in range(90):
        print(day, len(runner.run(load_partition, day)))
