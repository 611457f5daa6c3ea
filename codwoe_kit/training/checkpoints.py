"""Saves all that training needs to go on, as one safetensors file that is replaced whole."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import nn
from torch.optim import Optimizer

from codwoe_kit.errors import InputError
from codwoe_kit.files.output.atomic import atomic_write

Tensors = dict[str, torch.Tensor]


@dataclass
class Progress:
    history: list[dict[str, float]] = field(default_factory=list)
    """For each finished epoch: its loss, time and dev scores."""
    best_epoch: int = 0
    best: Tensors = field(default_factory=dict)
    """The weights after `best_epoch`, which counts from 1."""
    scaler: dict[str, Any] = field(default_factory=dict)


def save_tensors(path: Path, tensors: Mapping[str, torch.Tensor], notes: object = None) -> None:
    with atomic_write(path) as draft:
        on_cpu = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
        owners = {tensor.data_ptr(): name for name, tensor in on_cpu.items()}
        on_cpu = {  # safetensors refuses tied weights
            name: tensor if owners[tensor.data_ptr()] == name else tensor.clone()
            for name, tensor in on_cpu.items()
        }
        try:
            save_file(on_cpu, draft, {"notes": json.dumps(notes)})
        except SafetensorError as error:
            raise InputError(f"{path}: cannot be written ({error})") from error


def load_tensors(path: Path) -> tuple[Tensors, Any]:
    try:
        with safe_open(path, "pt") as file:
            names = file.keys()
            tensors = {name: file.get_tensor(name).clone() for name in names}
            return tensors, json.loads((file.metadata() or {}).get("notes", "null"))
    except (SafetensorError, OSError, ValueError, RecursionError) as error:
        raise InputError(f"{path}: missing or damaged ({error})") from error


def save_checkpoint(
    path: Path, network: nn.Module, optimizer: Optimizer, progress: Progress
) -> None:
    tensors = {f"network/{name}": value for name, value in network.state_dict().items()}
    if progress.best_epoch < len(progress.history):
        tensors |= {f"best/{name}": value for name, value in progress.best.items()}
    for number, state in optimizer.state_dict()["state"].items():
        tensors |= {f"{number}/{name}": value for name, value in state.items()}
    notes = {key: value for key, value in vars(progress).items() if key != "best"}
    save_tensors(path, tensors, notes)


def load_checkpoint(path: Path, network: nn.Module, optimizer: Optimizer) -> Progress:
    if not path.exists():
        return Progress()
    tensors, notes = load_tensors(path)
    parts: dict[str, Tensors] = {}
    for key, value in tensors.items():
        part, _, name = key.partition("/")
        parts.setdefault(part, {})[name] = value
    network.load_state_dict(parts["network"])
    state = {int(part): values for part, values in parts.items() if part.isdecimal()}
    optimizer.load_state_dict(optimizer.state_dict() | {"state": state})
    return Progress(best=parts.get("best", parts["network"]), **notes)
