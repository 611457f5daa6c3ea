"""Frozen sentence vectors, pooled as each encoder's own files say."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from sentence_transformers import SentenceTransformer, __version__
from tqdm import tqdm

from codwoe_kit.files.output.atomic import atomic_replace
from codwoe_kit.scoring.ranking import Rows
from codwoe_kit.systems.parts.encoders import ADVICE, as_read, token_limit
from codwoe_kit.training.batching import sorted_batches
from codwoe_kit.training.hardware import pick_device
from codwoe_kit.training.inference import predicting
from codwoe_kit.training.pretrained import loading

_BATCH_TOKENS = 2048
_IS_VERSION_5 = __version__.startswith("5.")
_NAME_FURTHER_CLASSES = ("Router", "Asym", "WordEmbeddings")
_MOVED_IN_VERSION_6 = ".base.modules.normalize.", ".sentence_transformer.modules.normalize."


class _Version5Loader(SentenceTransformer):
    """Version 5 imports any class that a model's files name, even with `trust_remote_code=False`.

    This refuses those, and also opens what version 6 saved.
    """

    def _load_module_class_from_ref(self, class_ref: str, *args: Any, **kwargs: Any) -> Any:
        if not class_ref.startswith("sentence_transformers."):
            raise ValueError(f"it names code of its own, {class_ref}, which is never run")
        if class_ref.endswith(_NAME_FURTHER_CLASSES):
            raise ValueError(f"its {class_ref} needs sentence-transformers 6 or newer")
        class_ref = class_ref.replace(*_MOVED_IN_VERSION_6)
        return super()._load_module_class_from_ref(class_ref, *args, **kwargs)


class SentenceEncoder:
    """An encoder that is not an SBERT model gives the mean of its token vectors."""

    def __init__(self, name: str, max_tokens: int, device: str, advice: str = ADVICE) -> None:
        where = str(pick_device(device))
        loader = _Version5Loader if _IS_VERSION_5 else SentenceTransformer
        with loading(name, advice):
            self.model = loader(name, device=where, trust_remote_code=False).float()
            self.model.max_seq_length = token_limit(self.model.transformers_model, max_tokens)
        self._max_tokens = max_tokens

    def __call__(self, texts: Sequence[str]) -> torch.Tensor:
        read = as_read(texts, self._max_tokens)
        rows = {text: row for row, text in enumerate(dict.fromkeys(read))}
        distinct, found = list(rows), []
        batches = self._batches(distinct)
        quiet = None if len(batches) > 1 else True
        for batch in tqdm(batches, "encoding", leave=False, unit="batch", disable=quiet):
            with predicting():
                vectors = self.model.encode(
                    [distinct[row] for row in batch],
                    batch_size=len(batch),
                    convert_to_tensor=True,
                    show_progress_bar=False,
                )
            found.append(vectors.float().cpu())
        return torch.cat(found)[np.argsort(np.concatenate(batches))[[rows[text] for text in read]]]

    def _batches(self, texts: list[str]) -> list[Rows]:
        """By tokens: the library sorts by characters, which leaves much padding."""
        tokens = self.model.tokenizer(texts, truncation=True, max_length=self.model.max_seq_length)
        lengths = np.array([len(row) or 1 for row in tokens["input_ids"]])
        return sorted_batches(lengths, _BATCH_TOKENS)

    def save(self, folder: Path) -> None:
        with atomic_replace(folder) as draft:
            self.model.save_pretrained(str(draft), create_model_card=False)
