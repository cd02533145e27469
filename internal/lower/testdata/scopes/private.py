def outside(__a, _Box__b, __c__):
    class _Box:
        __size = 1
        import __module, os.path as __path

        def __read(self, __own):
            global __shared
            __shared = 1
            return __a, __b, __c__, lambda: (_Box__own, [__i for __i in __own])

        def write(self):
            nonlocal __b
            __b = 1

        class Inner(lambda: __b):
            def read(self):
                return __b

    class __:
        def read(self):
            return __a


def implicit(__class__):
    class C:
        def method(self):
            return __class__, lambda: super().method()

    return lambda: __class__
