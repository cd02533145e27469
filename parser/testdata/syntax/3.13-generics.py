type A = b
type A[T, U: (a, b) = c, *Ts = *d, **P = [e],] = f[T] | None
type type = type; type B = lambda: a
if a: type C = b
def f[T = int](a: T) -> T: pass
async def f[T: a[b], *Ts](*a: *Ts): pass
class A[T]: pass
class A[T: lambda a, b=1: c, **P](B[T], k=1): pass
