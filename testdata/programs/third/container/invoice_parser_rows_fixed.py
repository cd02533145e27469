import random


class InvoiceParser:
    separator = ";"

    def __init__(self, text):
        self.text = text
        self.total = 0
        self.tokens = []

    def parse(self):
        for line in self.text.splitlines():
            fields = line.split(self.separator)
            self.tokens.append(fields)
            self.total += int(fields[2]) * int(fields[3])
        return self

    def last_article(self):
        return self.tokens[-1][0]


def inbox(count):
    rng = random.Random(5)
    for number in range(count):
        note = f"delivered to dock {number} according to framework contract " * 10
        yield "\n".join(
            f"ART-{rng.randrange(10**6)};{note};{rng.randint(1, 20)};{rng.randint(100, 900)}"
            for _ in range(400)
        )


def main():
    revenue = 0
    for document in inbox(450):
        invoice = InvoiceParser(document).parse()
        revenue += invoice.total
    print(revenue, invoice.last_article())


if __name__ == "__main__":
    main()
