"""The models that read a description: the same ones when an index is built and when it is asked."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from codwoe_kit.files.manifests import finished_manifest
from codwoe_kit.lookup.masked import MaskedModel
from codwoe_kit.runs.model_folder import open_model
from codwoe_kit.systems import Predictor
from codwoe_kit.systems.parts.sentence_encoder import SentenceEncoder
from codwoe_kit.training.hardware import PRECISION_TYPES, pick_device, pick_precision

ENCODER, MASKED, MODEL = "encoder", "masked", "model"
"""An index keeps its own copies, in folders of these names."""

_MAX_TOKENS = 96
_ADVICE = "choose another with --encoder NAME, a Hugging Face name or a local folder"


@dataclass(frozen=True)
class QueryModels:
    embed: Callable[[Sequence[str]], Tensor] | None = None
    masked: MaskedModel | None = None
    ranker: Predictor | None = None
    """A trained model that ranks words itself, in place of the other two."""


def copy_pretrained(encoder: str, masked: str, folder: Path) -> None:
    if encoder:
        SentenceEncoder(encoder, _MAX_TOKENS, "cpu", _ADVICE).save(folder / ENCODER)
    if masked:
        MaskedModel(masked, _MAX_TOKENS, "cpu").save(folder / MASKED)


def open_query_models(
    folder: Path, parts: Sequence[str], words: Sequence[str], device: str
) -> QueryModels:
    where = pick_device(device)
    dtype = PRECISION_TYPES[pick_precision(where)]
    folder, masked = folder.resolve(), None
    if MASKED in parts:
        masked = MaskedModel(str(folder / MASKED), _MAX_TOKENS, device)
        masked.model.to(dtype)
    if MODEL not in parts:
        encoder = SentenceEncoder(str(folder / ENCODER), _MAX_TOKENS, device, "build it again")
        encoder.model.to(dtype)
        return QueryModels(encoder, masked)
    ranks = not finished_manifest(folder / MODEL).dimensions
    model = open_model(folder / MODEL, {"device": device}, candidates=words if ranks else ())
    if ranks:
        return QueryModels(ranker=model.predictor)

    def embed(texts: Sequence[str]) -> Tensor:
        """Every target's direction, side by side."""
        parts = (torch.from_numpy(np.array(each)) for each in model.predictor(texts).values())
        return torch.cat([torch.nn.functional.normalize(each.float()) for each in parts], 1)

    return QueryModels(embed, masked)
