"""Chooses the device and the precision."""

import os

import torch
from accelerate import Accelerator, DistributedDataParallelKwargs, PartialState
from accelerate.state import AcceleratorState

from codwoe_kit.errors import InputError, quoted

PRECISION_TYPES = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}


def pick_device(name: str = "auto") -> torch.device:
    """CUDA, then MPS, then the CPU, unless one is named."""
    counts = {
        "cuda": torch.cuda.device_count() if torch.cuda.is_available() else 0,
        "mps": int(torch.backends.mps.is_available()),
        "cpu": 1,
    }
    available = [kind for kind, count in counts.items() if count]
    if name == "auto":
        return torch.device("cpu" if _launched_on_cpu() else available[0])
    kind, _, index = name.partition(":")
    if kind not in available or (index and not (index.isdecimal() and int(index) < counts[kind])):
        raise InputError(f"there is no device {quoted(name)} here; use {' or '.join(available)}")
    return torch.device(kind, int(index)) if index else torch.device(kind)


def pick_precision(device: torch.device, name: str = "auto") -> str:
    """Mixed precision only where the hardware has it: emulated, it is slower than float32."""
    if name != "auto":
        if name == "fp16" and device.type != "cuda":
            raise InputError("precision fp16 needs a CUDA device; use bf16 or fp32")
        return name
    if device.type == "cuda":
        major = torch.cuda.get_device_capability(device)[0]
        return "bf16" if major >= 8 else "fp16" if major >= 7 else "fp32"
    native = device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return "bf16" if native else "fp32"


def processes(device: str = "auto") -> PartialState:
    """The processes that a launcher started, or just this one."""
    chosen = pick_device(device)
    if chosen.type == "cuda" and chosen.index is not None:
        os.environ["ACCELERATE_TORCH_DEVICE"] = str(chosen)
    return PartialState(cpu=chosen.type == "cpu")


def start_accelerator(device: str, precision: str) -> Accelerator:
    state = processes(device)
    mixed = pick_precision(state.device, precision).replace("fp32", "no")
    AcceleratorState._reset_state()  # else a process keeps the precision of its first training
    unused = DistributedDataParallelKwargs(find_unused_parameters=True)  # such as BERT's pooler
    on_cpu = state.device.type == "cpu"
    return Accelerator(cpu=on_cpu, mixed_precision=mixed, kwargs_handlers=[unused])


def _launched_on_cpu() -> bool:
    return os.environ.get("ACCELERATE_USE_CPU", "").lower() in ("1", "true")
