import logging

from django.dispatch import Signal

row_imported = Signal()


def get_logger(name):
    logger = logging.getLogger(name)
    if not logger.handlers:
        logger.addHandler(logging.StreamHandler())
        logger.setLevel(logging.WARNING)
    return logger


class Progress:
    def __init__(self, total):
        self.done = bytearray(total)
        self.log = get_logger("imports")
        row_imported.connect(self.on_row)

    def on_row(self, sender, index, **kwargs):
        self.done[index] = 1
        self.log.debug("row %d of %s", index, sender)

    @property
    def count(self):
        return self.done.count(1)


def run_import(name, rows):
    progress = Progress(500_000)
    for index in range(rows):
        row_imported.send(sender=name, index=index)
    return progress.count


if __name__ == "__main__":
    total = 0
    for n in range(400):
        total += run_import(f"upload-{n}.csv", rows=10)
    print(total)
