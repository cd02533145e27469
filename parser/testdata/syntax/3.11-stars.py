a[*(1, 2)], a[*b, c], a[*b or c]
def f(*a: *Ts) -> b[*Ts]: pass
try: pass
except* a: pass
except *(b, c) as d: pass
