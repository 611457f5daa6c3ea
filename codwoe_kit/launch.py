"""What this process may do beside others, told without importing torch."""

import os
import sys


def is_main_process() -> bool:
    """True unless a launcher (accelerate, torchrun, MPI) started this as a further process."""
    ranks = (os.environ.get(name) for name in ("RANK", "PMI_RANK", "OMPI_COMM_WORLD_RANK"))
    return next(filter(None, ranks), "0") == "0"


def cores_to_fork_on() -> int:
    """The usable cores on Linux, and 1 elsewhere, where forking is unsafe or missing."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else 1
