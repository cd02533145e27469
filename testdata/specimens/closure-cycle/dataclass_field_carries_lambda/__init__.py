# outcome: until-gc
"""The lambda reaches self through a field of an imported dataclass."""

import weakref

from .form import SignupForm


def scenario():
    form = SignupForm(minimum=8)
    assert not form.rules[0].check("short")
    return weakref.ref(form)
