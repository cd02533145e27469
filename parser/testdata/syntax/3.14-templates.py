t"a", t"{a!r:{b}}" T'{c}', rt"\{a}", tr"{f"{t"{b}"}"}"
try: pass
except A, B: pass
except C,: pass
try: pass
except* A, B, (C): pass
