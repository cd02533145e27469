import hashlib


class BulkWriter:
    def __init__(self, limit):
        self.limit = limit
        self.pending = []
        self.digest = hashlib.sha1()
        self.batch_sizes = []

    def add(self, document):
        self.pending.append(document)
        if len(self.pending) >= self.limit:
            self.flush()

    def flush(self):
        batch, self.pending = self.pending, []
        for document in batch:
            self.digest.update(document)
        self.batch_sizes.append(len(batch))


def crawl(pages):
    for page in range(pages):
        yield f"<li>listing {page}</li>".encode() * 5000


writer = BulkWriter(limit=64)
for document in crawl(2500):
    writer.add(document)
writer.flush()
print(len(writer.batch_sizes), "batches", writer.digest.hexdigest()[:12])
