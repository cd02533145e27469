f"{a}", f'{a!r:>{b}.{c}}', f"{a = }", f"{a=!s:x}", f"{a != b}", f"{a:=3}", f"{(a := 3)}"
f"{a, b}", f"{*a,}", f"{(a)}", f"{ {a: b}[c] }", f"{(lambda: a)}", f"{yield}"
f"{f"{a["}"]}" + '#'}{{{b}}}", rf"\{a}\N{b}", f"\N{EM DASH}{a}\\{b}"
"a" f"{b}" 'c' f"{d:{e}}".f(g)[h]
f"""{
    a  # a comment }
    + b(k=1)
}"{c:'#}"""
f"é{é}{a
}"
