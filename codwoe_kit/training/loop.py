"""The training loop that all systems share, and prediction in batches."""

import math
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
import torch
from accelerate import Accelerator
from accelerate.utils import broadcast_object_list
from torch import Tensor, nn
from tqdm import tqdm

from codwoe_kit.errors import InputError, log
from codwoe_kit.files.items.columns import Matrices, Vectors
from codwoe_kit.files.output.atomic import check_room
from codwoe_kit.scoring.metrics import Metric
from codwoe_kit.scoring.results import Result
from codwoe_kit.training.batching import Inputs, sorted_batches
from codwoe_kit.training.checkpoints import Progress, load_checkpoint, save_checkpoint
from codwoe_kit.training.hardware import start_accelerator
from codwoe_kit.training.inference import predicting
from codwoe_kit.training.settings import LoopSettings

Loss = Callable[[Tensor, Tensor], Tensor]
"""From a batch's predictions and targets to the mean loss of its items."""

_PREDICTION_TOKENS = 4096


@dataclass(frozen=True, eq=False)
class Examples:
    inputs: Inputs
    vectors: Mapping[str, Vectors]
    """The network predicts these targets side by side, in this order."""
    vary: Callable[[np.random.Generator], Inputs] | None = None
    """Makes other inputs for each epoch."""


@dataclass(frozen=True)
class Evaluation:
    """How a network is judged on dev after each epoch."""

    results: Callable[[nn.Module], Sequence[Result]]
    metrics: Sequence[Metric]
    logged: Sequence[Metric]


class _Objective(nn.Module):
    """What accelerate wraps, so that the network itself goes on predicting in float32."""

    def __init__(self, network: nn.Module, loss: Loss | None) -> None:
        super().__init__()
        self.network = network
        self.loss = loss

    def forward(self, inputs: Tensor, targets: Tensor) -> Tensor:
        if self.loss:
            return self.loss(self.network(inputs).float(), targets)
        own: Tensor = self.network(inputs, targets)
        return own


def fit(
    network: nn.Module,
    train: Examples,
    dev: Evaluation | None,
    settings: LoopSettings,
    *,
    checkpoint: Path,
    label: str,
    groups: Iterable[dict[str, Any]] | None = None,
    loss: Loss | None = nn.functional.mse_loss,
    before_epoch: Callable[[int], None] | None = None,
) -> Progress:
    """Train, going on from `checkpoint` if it exists, and leave the best weights in `network`.

    `groups` are the optimiser's parameter groups. With no `loss`, the network is given the vectors
    too, and returns the loss itself. Each epoch is seeded by its number, so a run that was killed
    and resumed ends with the same weights as one that was left alone.
    """
    # Weights, the best weights and the optimiser's two moments; twice while one replaces another.
    size = 4 * sum(each.nbytes for each in network.parameters())
    check_room(checkpoint.parent, size if checkpoint.exists() else 2 * size)
    accelerator = start_accelerator(settings.device, settings.precision)
    network.to(accelerator.device)
    optimizer = torch.optim.AdamW(
        groups or network.parameters(),
        settings.learning_rate,
        weight_decay=settings.weight_decay,
        fused=True,
    )
    progress = load_checkpoint(checkpoint, network, optimizer)
    if progress.scaler and accelerator.scaler:
        accelerator.scaler.load_state_dict(progress.scaler)
    objective, stepper = accelerator.prepare(_Objective(network, loss), optimizer)
    for group in stepper.param_groups:
        group["peak_lr"] = group["lr"]
        for parameter in filter(lambda each: each.requires_grad, group["params"]):
            parameter.grad = torch.zeros_like(parameter)
    side_by_side = np.hstack(list(train.vectors.values()), dtype=np.float32)
    targets = torch.from_numpy(side_by_side).to(accelerator.device)
    kept_by = next((m for m in (dev.metrics if dev else ()) if m.key == settings.keep), None)
    done = len(progress.history)
    log.info(
        f"{label}: {f'resuming after epoch {done}' if done else 'training'} on {len(targets):,} "
        f"items ({accelerator.device}, {accelerator.mixed_precision.replace('no', 'fp32')})"
    )

    for epoch in range(done, settings.epochs):
        if reason := _reason_to_stop(progress, settings):
            log.info(f"{label}: stopping early, since {reason}")
            break
        if before_epoch:
            before_epoch(epoch)
        started = time.perf_counter()
        mean_loss = _epoch(accelerator, objective, stepper, train, targets, settings, epoch, label)
        if not math.isfinite(mean_loss):
            raise _diverged(label)
        record = {"loss": mean_loss, "seconds": time.perf_counter() - started}
        progress.history.append(_with_dev_scores(record, accelerator, network, dev, label))
        if _is_best(progress, kept_by):
            progress.best_epoch = epoch + 1
            progress.best = {k: v.to("cpu", copy=True) for k, v in network.state_dict().items()}
        progress.scaler = accelerator.scaler.state_dict() if accelerator.scaler else {}
        if accelerator.is_main_process:
            save_checkpoint(checkpoint, network, optimizer, progress)
        log.info(f"{label}: epoch {epoch + 1}/{settings.epochs}  {_summary(progress, dev)}")

    network.load_state_dict(progress.best)
    accelerator.wait_for_everyone()
    return progress


def _epoch(
    accelerator: Accelerator,
    objective: nn.Module,
    optimizer: torch.optim.Optimizer,
    train: Examples,
    targets: Tensor,
    settings: LoopSettings,
    epoch: int,
    label: str,
) -> float:
    """Every process takes its share of each batch, so their number does not change the recipe."""
    rank, ranks, device = accelerator.process_index, accelerator.num_processes, accelerator.device
    random = np.random.default_rng([settings.seed, epoch])
    varied = train.vary(random) if train.vary else train.inputs
    batches = sorted_batches(varied.lengths, settings.batch_tokens, random, settings.batch_size)
    torch.manual_seed(int(random.integers(2**32)) + rank)
    objective.train()
    total = torch.zeros((), device=device)
    quiet = None if accelerator.is_main_process else True
    title = f"{label}: epoch {epoch + 1}/{settings.epochs}"
    for step, batch in enumerate(tqdm(batches, title, leave=False, unit="batch", disable=quiet)):
        for group in optimizer.param_groups:
            group["lr"] = group["peak_lr"] * _rate(settings, epoch + (step + 0.5) / len(batches))
        share = batch[rank::ranks]
        rows = share if len(share) else batch[:1]  # an idle process still has to join in
        inputs = varied.batch(rows).to(device, non_blocking=True)
        summed = objective(inputs, targets[torch.tensor(rows, device=device)]) * len(share)
        # Dividing by the mean batch size gives an item one weight, whatever its batch's length.
        accelerator.backward(summed * (ranks * len(batches) / len(targets)))
        optimizer.step()
        optimizer.zero_grad(set_to_none=False)
        total += summed.detach()
    return float(accelerator.reduce(total, "sum")) / len(targets)


def _rate(settings: LoopSettings, epoch: float) -> float:
    if settings.schedule == "constant":
        return 1.0
    if epoch < settings.warmup:
        return epoch / settings.warmup
    return (settings.epochs - epoch) / (settings.epochs - settings.warmup)


def _reason_to_stop(progress: Progress, settings: LoopSettings) -> str:
    if settings.patience and len(progress.history) - progress.best_epoch >= settings.patience:
        return "dev has stopped improving"
    seconds = [record["seconds"] for record in progress.history]
    if settings.minutes and sum(seconds) + sum(seconds[-1:]) > settings.minutes * 60:
        return f"another epoch would pass {settings.minutes:g} minutes"
    return ""


def _with_dev_scores(
    record: dict[str, float],
    accelerator: Accelerator,
    network: nn.Module,
    dev: Evaluation | None,
    label: str,
) -> dict[str, float]:
    """The main process's record, so that all decide alike. A metric is the mean over targets."""
    shared: list[dict[str, float]] = [{} if dev else record]
    if dev and accelerator.is_main_process:
        with suppress(InputError):  # the scorer refuses what a diverged network predicts
            results = {result.target: result.means for result in dev.results(network)}
            for metric in dev.metrics:
                record[metric.key] = fmean(means[metric.key] for means in results.values())
            shared[0] = record
            if len(results) > 1:
                shared[0] |= {f"{k}_{t}": v for t in results for k, v in results[t].items()}
    if accelerator.num_processes > 1:
        broadcast_object_list(shared)
    if not shared[0]:
        raise _diverged(label)
    return shared[0]


def _diverged(label: str) -> InputError:
    return InputError(f"{label}: training diverged; start again with a lower learning_rate")


def _is_best(progress: Progress, metric: Metric | None) -> bool:
    if not metric or not progress.best_epoch:
        return True
    latest, best = (progress.history[n][metric.key] for n in (-1, progress.best_epoch - 1))
    return metric.cost(latest) < metric.cost(best)


def _summary(progress: Progress, dev: Evaluation | None) -> str:
    latest = progress.history[-1]
    text = f"{latest['seconds']:.1f} s  loss {latest['loss']:.5f}"
    if dev:
        scores = (f"{m.title} {latest[m.key]:.{m.decimals}f}" for m in dev.logged)
        text += f"  dev {'  '.join(scores)}"
        text += "  (kept)" if progress.best_epoch == len(progress.history) else ""
    return text


@predicting()
def predict(network: nn.Module, inputs: Inputs, dimensions: Mapping[str, int]) -> Matrices:
    """For each target, one float32 vector for each input, in their order."""
    network.eval()
    device = next(network.parameters()).device
    batches = sorted_batches(inputs.lengths, _PREDICTION_TOKENS)
    outputs = torch.cat([network(inputs.batch(rows).to(device)) for rows in batches])
    parts = outputs.cpu()[np.argsort(np.concatenate(batches))].split(list(dimensions.values()), 1)
    return {target: part.numpy() for target, part in zip(dimensions, parts, strict=True)}


def predict_each(
    networks: Mapping[str, nn.Module], inputs: Inputs, dimensions: Mapping[str, int]
) -> Matrices:
    """`predict`, where each target has a network of its own."""
    return {key: predict(net, inputs, {key: dimensions[key]})[key] for key, net in networks.items()}
