"""As much of torch as the probe reads to follow CUDA memory. Each call is logged with the process that makes it."""
import os, sys, time, types

_C = sys.modules["torch._C"] = types.ModuleType("torch._C")
cuda = sys.modules["torch.cuda"] = types.ModuleType("torch.cuda")
cuda._initialized, cuda.default_generators = False, (None, None)
allocated = [0, 0]


def _statistics(device):
    with open(os.environ["CUDA_LOG"], "a") as log:
        print(os.getpid() == _PID and cuda._initialized, file=log)
    return {"allocated_bytes": {"all": {"current": allocated[device]}}}


_PID, _C._cuda_memoryStats, _C._cuda_isInBadFork = os.getpid(), _statistics, lambda: False
# To import the real one takes memory and time.
_libraries = b"x" * (13 << 20)
time.sleep(0.5)
