# outcome: forever
# expect: warning
"""A hook on the graph node captures the whole output just to read its shape."""

import weakref

import torch


def trace_backward(output, log):
    def report(grad_inputs, grad_outputs):
        log.append(tuple(output.shape))

    output.grad_fn.register_hook(report)  # leak


def scenario():
    log = []
    output = torch.ones(3, requires_grad=True).sin()
    trace_backward(output, log)
    output.sum().backward()
    assert log == [(3,)]
    return weakref.ref(output)
