class Loader:
    def __init__(self, rows, collate=None):
        self.rows = rows
        self.collate = collate or str

    def __iter__(self):
        return map(self.collate, self.rows)
