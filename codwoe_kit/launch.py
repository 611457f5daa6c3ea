"""Tells, without importing torch, whether this process is the one that writes the outputs."""

import os


def is_main_process() -> bool:
    """True unless a launcher (accelerate, torchrun, MPI) started this as a further process."""
    ranks = (os.environ.get(name) for name in ("RANK", "PMI_RANK", "OMPI_COMM_WORLD_RANK"))
    return next(filter(None, ranks), "0") == "0"
