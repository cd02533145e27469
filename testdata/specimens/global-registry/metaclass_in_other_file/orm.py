TABLES = {}


class TableMeta(type):
    def __new__(mcs, name, bases, namespace):
        cls = super().__new__(mcs, name, bases, namespace)
        TABLES[name] = cls  # leak
        return cls


class Table(metaclass=TableMeta):
    pass
