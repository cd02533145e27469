from html.parser import HTMLParser


class InvoiceParser(HTMLParser):
    """Pulls the text of the table cells out of a supplier's invoice."""

    def __init__(self):
        super().__init__()
        self.lines = []
        self.in_cell = False

    def handle_starttag(self, tag, attrs):
        if tag == "td":
            self.in_cell = True

    def handle_endtag(self, tag):
        if tag == "td":
            self.in_cell = False

    def handle_data(self, data):
        if self.in_cell:
            self.lines.append(data.strip())

    @property
    def total(self):
        return float(self.lines[-1])


def download(number):
    terms = f"Terms and conditions for order {number}. " * 1500
    cells = "".join(f"<tr><td>{terms}</td></tr>" for _ in range(8))
    return f"<table>{cells}<tr><td>{number * 1.5}</td></tr></table>"


def invoice_total(number):
    parser = InvoiceParser()
    parser.feed(download(number))
    parser.close()
    return parser.total


if __name__ == "__main__":
    print(sum(invoice_total(n) for n in range(300)))
