"""A model's networks, which train and resume one at a time, and their files."""

from collections.abc import Callable
from pathlib import Path

from torch import nn

from codwoe_kit.errors import InputError
from codwoe_kit.files.output.atomic import write_json
from codwoe_kit.training.checkpoints import Progress, Tensors, load_tensors, save_tensors
from codwoe_kit.training.hardware import processes


def weights_path(folder: Path, name: str) -> Path:
    return folder / f"{name}.weights.safetensors"


def train_network(folder: Path, name: str, device: str, learn: Callable[[Path], Progress]) -> None:
    """Unless it is finished, call `learn` with its checkpoint's path and save the best weights."""
    everyone = processes(device)
    everyone.wait_for_everyone()  # the main process may still be clearing the folder
    checkpoint = folder / f"{name}.checkpoint.safetensors"
    if not weights_path(folder, name).exists():
        progress = learn(checkpoint)
        if everyone.is_main_process:
            history = {"kept_epoch": progress.best_epoch, "epochs": progress.history}
            write_json(folder / f"{name}.history.json", history)
            save_tensors(weights_path(folder, name), progress.best)
    everyone.wait_for_everyone()
    if everyone.is_main_process:
        checkpoint.unlink(missing_ok=True)


def restore_network(
    network: nn.Module, folder: Path, name: str, adapt: Callable[[Tensors], None] | None = None
) -> None:
    path = weights_path(folder, name)
    weights, _ = load_tensors(path)
    try:
        if adapt:
            adapt(weights)
        network.load_state_dict(weights)
    except (KeyError, RuntimeError) as error:
        raise InputError(f"{path}: these weights do not fit the settings and targets") from error
