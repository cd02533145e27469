import a.b.c, d.e as f
from g import *

once = [lambda: i for i in f if (last := i)]


def targets(p, /, q=lambda: p, *r, s: a = 1, **t):
    u: int
    (v): int
    (w): int = 1
    x.y: int
    del z
    for aa, [bb, *cc] in p:
        with p as dd, q as (ee, ff.gg):
            hh += 1
    try:
        import ii.jj
    except p as kk:
        pass
    return lambda: (u, v, w, x, z, aa, cc, ee, ff, hh, ii, kk)


def patterns(subject, Point, key, unread):
    def inner():
        match subject:
            case Point(unread=a, y=[b, *c]) | {key.name: a, "b": b, **c} if (d := a):
                return lambda: (b, d)
            case (1 | 2) as e:
                pass
            case _:
                pass


def comprehensions(rows, n, first):
    global total
    [(total := x) for x in rows]
    pairs = {k: [lambda: (k, v) for v in k if (seen := v)] for k in rows if n}
    lazy = (found := y for y in first for z in rows if [(deep := z) for _ in y])
    return lambda: [n for n in n]


def classes(a, b, c, d):
    def make():
        class C(a, metaclass=b):
            c = c
            e = [d for _ in c]

            @c
            def method(self, f=e):
                return c, e, C

    class D:
        nonlocal d
        global b
        d = b = 1

        def method(self):
            return b


def declared(a):
    def middle():
        global a

        def inner():
            return a


async def waits(source):
    return [await x async for x in source], lambda: f"{source!r:{waits}}"


def annotated(a):
    def inner(b: lambda: a) -> [a for _ in a]:
        c: (a for _ in b) = 1
