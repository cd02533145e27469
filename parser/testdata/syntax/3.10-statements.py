import a, b.c as d, e . f
from . import a
from ...a.b import (c as d, e,)
from .... import *
from __future__ import annotations
a = b = c, d = [e, *f] = (g) = () = [] = h.i = j[k] = 1,
*a, = b
(a, b), (c.d) = f().e = 1
a += 1; a **= b, c; a >>= 1; (a) //= 2; a &= 1; a ^= 2; a @= b;
a: int; (a): b[c] = 1, 2; a.b: c[d](e) | f.g if h else i = j; a[0]: b[1:2] + c
type(self).x = self
type[a].b = type = match = case = lazy = print = exec = 1
match[a]: int = 1
match(a).b = 1
case[a]: b
del a, (b), (c, d), [e.f, g[h]],
del (a, b)
assert a; assert (a), b
raise; raise a; raise a from b
global a, b
a,
if a := b: pass
elif c: d; e;
elif (f):
    if g: pass
else:
    if h: pass
    else: pass
if lambda: a: pass
while a := b:
    break
else:
    continue
for a, *b in *c, d: pass
else: pass
for (a) in b,: pass
try: pass
except: pass
try: pass
except a.b: pass
except (a, b) as c: pass
except a if b else c as d: pass
else: pass
finally: pass
try: pass
finally: pass
with a if b else c as d: pass
with a as (b, *c), d, e as f.g, lambda: h as i[0]: pass
with (a as b, c as d,): pass
with (a, b): pass
with (a, b) as c: pass
with (a): pass
with (a as b): pass
with (a), (b): pass
with (a).b: pass
with (a := b): pass
with (a, *b): pass
with (): pass
with (a for a in b): pass
@a
@b.c(d)
@e[0] if f else g
async def f(a, b: c = 1, /, d=2, *e: f, g, h: i[j] | None = 3, **k: l,) -> m[n].o:
    nonlocal a, b
    async with a as b, c: pass
    async for a in b: pass
    with (yield): return
def f(*, a=lambda b, c=1: d, e: lambda: f): return a, b
def f() -> a: b
def f() -> a: b.c = 1; d: e = f
def f() -> a[b]: (c)
def f() -> None: ...
@a := b
class A: pass
class A(): x: int = 1
class A(B): pass
class A((B), *c, metaclass=D, **e): pass
def f() -> a: b[c]
