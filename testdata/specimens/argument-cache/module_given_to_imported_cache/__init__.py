# outcome: forever
"""A module passes itself by keyword to a cached function in another file."""

import weakref

from torch import nn

from . import stats


class Encoder(nn.Linear):
    def summary(self):
        return f"{stats.count_parameters(model=self)} parameters"  # leak


def scenario():
    encoder = Encoder(2, 2)
    assert encoder.summary() == "6 parameters"
    return weakref.ref(encoder)
