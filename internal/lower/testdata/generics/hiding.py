def outer(T, U, V, Base):
    def generic[T: V, *Ts](a: V = U) -> V:
        return T, Ts, U, lambda: T

    def make():
        class C[U, **P](Base):
            def method[V](self):
                return T, U, V, P

    type Alias[K] = list[K]
    return lambda: Alias
