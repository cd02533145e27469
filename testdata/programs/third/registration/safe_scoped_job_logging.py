import contextlib
import io
import logging

logger = logging.getLogger("scheduler")
logger.setLevel(logging.INFO)
logger.propagate = False


def ensure_console():
    if not any(h.name == "console" for h in logger.handlers):
        console = logging.StreamHandler()
        console.name = "console"
        console.setLevel(logging.ERROR)
        logger.addHandler(console)


def run_job(number):
    ensure_console()
    with contextlib.ExitStack() as stack:
        transcript = stack.enter_context(io.StringIO())
        handler = logging.StreamHandler(transcript)
        logger.addHandler(handler)
        stack.callback(logger.removeHandler, handler)
        for table in ("users", "orders", "refunds"):
            logger.info("backup %d\n%s", number, f"{table}: page copied\n" * 8000)
        return transcript.tell()


if __name__ == "__main__":
    print(sum(run_job(n) for n in range(400)), len(logger.handlers))
