# Precedence, prefixes and literals.
a | b ^ c & d, a & b ^ c | d, a << b + c * -d ** ~e ** f // g @ h % i
not a == b and c or d and e and (f or g) and not (h)
a < b <= c, a is not b, a not in b, a is b, a in b != c, (a) is (not b)
a if b else c if d else lambda: e if f else g
a or b if c or d else e or f
(x := a if b else c), [y := 1, z := lambda: 2], f(w := 3, k=(v := 4)), a[i := 0], {j := 1}
y = *a.b(), 1
x = *[1], *(2,), *a + b
f(a, *b or c, k=1, *d, **e or g, m=lambda p=1, *q, r, **s: p,)
f(x for x in y), f((x for x in y), 1), f((a)), f((a),), f(())
a.b.c(d).e.f[g].h . i.j, (a).b.c, (a.b).c, 1 .real, 1.5.real, "s".x.y, None.x, ....x
a[:], a[::], a[1:], a[:2], a[::3], a[1:2:3], a[1::3, ..., :], a[b,], a[(b, c)], a[b[1:]:lambda: c:d]
{}, {a: b, **c, **d | e}, {a, *b}, [], [*a], (), (a,), ((a)), ((a, b)), {lambda **k: 0: 1}
[a for b, *c in d if e if f for g.h in i or j], {a: b for (a) in c}, {a for [a, b] in (c)}
[lambda: a for a in b if (lambda: c)], (a if b else c for a, in d)
0, 00, 1_000, 0xFf, 0o17, 0b1_0, 1., .5, 1e-3, 1E+3j, 01.5, 09j, 1if a else 2
'', "a", '''b'c''', """d
e""", r'\'', b'\x00\u', Rb"\\", u'\N{EM DASH}', 'a' "b", '# (', "\
", f"{{plain}}", "a" f"b"
lambda: 0, lambda a, /, b=1, *, c, d=2: 0, lambda *a: 0, lambda a=lambda b: c: d
print, exec, print(a, file=b), print >> a, b
print[a], exec(a), match, case, type, lazy, _
größe, ﬁle.ﬁle, a.b.größe.c, f(ﬁ=1), 変数, ℘, a·b, "é" + é


async def f():
    await a, await a.b(c)[d], await a ** b ** c, -await a, (await a) ** 2, await (a), a ** await b
    await a * b, await a ** -b * c, await a ** await b
    [a async for a in b if await c]
    x = yield
    x = yield a, *b
    x += yield from a
    yield (yield), (yield a)
    return *a, b
*a, lambda: b
