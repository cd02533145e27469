match a:
    case 1 | -2 | 3 + 4j | -1 - 2j | "a" "b" | None | True | a.b.c: pass
    case [a, *b] | (a, *_) | [] | (): pass
    case a, *b,: pass
    case {"k": a, b.c: [d], **e}: pass
    case A(b) | a.B(c, d=e, f=G() as h): pass
    case (1 | 2 as a) as b if c := d: pass
    case (a) if b if c else d:
        case = match = 1
        match (a):
            case _: pass;
    case {} | {**a,}: pass
    case match if (case): pass
match a, *b:
    case case: pass
match -a,:
    case _: pass
match [a := b]:
    case _: pass
match *a, b:
    case _: pass
