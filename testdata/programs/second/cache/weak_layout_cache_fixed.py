import weakref

_layouts = weakref.WeakKeyDictionary()


class Document:
    def __init__(self, title, text):
        self.title = title
        self.text = text


class Layout:
    """Page breaks of a document."""

    def __init__(self, document, page_size=3000):
        self.document = weakref.proxy(document)
        self.page_size = page_size
        self.breaks = range(0, len(document.text), page_size)

    def page(self, number):
        start = self.breaks[number]
        return self.document.text[start : start + self.page_size]


def layout_of(document):
    try:
        return _layouts[document]
    except KeyError:
        layout = _layouts[document] = Layout(document)
        return layout


def preview(document):
    pages = len(layout_of(document).breaks)
    return f"{document.title} ({pages} pages): {layout_of(document).page(0)[:20]}"


if __name__ == "__main__":
    for n in range(200):
        print(preview(Document(f"minutes-{n}", f"Item {n} was discussed. " * 30_000)))
