"""Loads Hugging Face models, by name or from a folder. Code that comes with one is never run."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import torch
import transformers
from huggingface_hub.utils.tqdm import are_progress_bars_disabled, disable_progress_bars

from codwoe_kit.errors import InputError, quoted, safe_excerpt
from codwoe_kit.files.output.atomic import atomic_replace
from codwoe_kit.global_state import undo_afterwards
from codwoe_kit.training.hardware import pick_device

ADVICE = "give a Hugging Face name or a local folder"


@contextmanager
def loading(name: str, advice: str = ADVICE) -> Iterator[None]:
    _quieten()
    try:
        yield
    except Exception as error:  # the hub, the formats and the models each have their own kinds
        cause = safe_excerpt(str(error).partition("\n")[0], 200)
        raise InputError(
            f"the model {quoted(name, 200)} cannot be loaded; {advice} ({cause})"
        ) from error


def _quieten() -> None:
    logging = transformers.logging
    undo_afterwards(partial(logging.set_verbosity, logging.get_verbosity()))
    logging.set_verbosity_error()
    if logging.is_progress_bar_enabled():
        if are_progress_bars_disabled():  # the hub's, which transformers switches with its own
            undo_afterwards(disable_progress_bars)
        undo_afterwards(logging.enable_progress_bar)
        logging.disable_progress_bar()


def load_pretrained(
    name: str, device: str = "auto", head: str = "AutoModel", advice: str = ADVICE
) -> tuple[Any, Any]:
    """The tokenizer and the model, in float32 and ready to predict."""
    where = pick_device(device)
    with loading(name, advice):
        loader = getattr(transformers, head)
        model = loader.from_pretrained(name, trust_remote_code=False, dtype=torch.float32)
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    return tokenizer, model.to(where).eval()


def save_pretrained(folder: Path, tokenizer: Any, model: Any) -> None:
    with atomic_replace(folder) as draft:
        model.save_pretrained(draft)
        tokenizer.save_pretrained(draft)
