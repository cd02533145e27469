lazy import a.b as c
lazy from .a import b
lazy = lazy.a; lazy import d
[*a for a in b], {*a for a in b}, (*a for a in b), {**a for a in b}, f(*a for a in b)
[*a.b | c for a in d], {**a or b for a in c}
