"""Frozen sentence vectors, pooled as each encoder's own files say."""

import sys
from collections.abc import Sequence
from pathlib import Path

import torch
from sentence_transformers import SentenceTransformer

from codwoe_kit.files.output import replacing
from codwoe_kit.systems.encoders import ADVICE, as_read, token_limit
from codwoe_kit.training.hardware import pick_device
from codwoe_kit.training.pretrained import loading

_BATCH = 64


class SentenceEncoder:
    """An encoder that is not an SBERT model gives the mean of its token vectors."""

    def __init__(self, name: str, max_tokens: int, device: str, advice: str = ADVICE) -> None:
        where = str(pick_device(device))
        with loading(name, advice):
            self.model = SentenceTransformer(name, device=where, trust_remote_code=False).float()
            self.model.max_seq_length = token_limit(self.model.transformers_model, max_tokens)
        self._max_tokens = max_tokens

    def __call__(self, texts: Sequence[str]) -> torch.Tensor:
        read = as_read(texts, self._max_tokens)
        rows = {text: row for row, text in enumerate(dict.fromkeys(read))}
        show = sys.stderr.isatty() and len(rows) > _BATCH
        distinct = self.model.encode(
            list(rows), batch_size=_BATCH, convert_to_tensor=True, show_progress_bar=show
        )
        return distinct.float().cpu()[[rows[text] for text in read]]

    def save(self, folder: Path) -> None:
        with replacing(folder) as draft:
            self.model.save_pretrained(str(draft), create_model_card=False)
