"""Loads a Hugging Face model and its tokenizer, by name or from a folder."""

from typing import Any

import torch
import transformers

from codwoe_kit.errors import InputError, shown
from codwoe_kit.training.hardware import pick_device


def load_pretrained(name: str, device: str = "auto", head: str = "AutoModel") -> tuple[Any, Any]:
    """In float32, ready to predict. Code that comes with a model is never run."""
    where = pick_device(device)
    transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        loader = getattr(transformers, head)
        model = loader.from_pretrained(name, trust_remote_code=False, dtype=torch.float32)
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    except Exception as error:  # the hub, the formats and the models each have their own kinds
        cause = shown(str(error).partition("\n")[0], 200)
        raise InputError(
            f"the model '{shown(name, 200)}' cannot be loaded; "
            f"give a Hugging Face name or a local folder ({cause})"
        ) from error
    return tokenizer, model.to(where).eval()
