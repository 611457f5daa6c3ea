"""Contextual targets: the mean of an encoder's token vectors for the word alone."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from codwoe_kit.arabic.normalising import strip_marks
from codwoe_kit.files.output.build_cache import BuildCache
from codwoe_kit.files.word_vectors import Float32s
from codwoe_kit.training.inference import predicting
from codwoe_kit.training.pretrained import load_pretrained

_BATCH_TOKENS = 2048
_MAX_TOKENS = 64


class HeadwordEncoder:
    def __init__(self, name: str, device: str = "auto", target: str = "") -> None:
        self.tokenizer, model = load_pretrained(name, device)
        self.model = model.get_encoder() if model.config.is_encoder_decoder else model
        self.device = model.device
        self._width: int = model.config.hidden_size
        self.target: str = target or model.config.model_type
        name = Path(name).resolve().name if Path(name).is_dir() else name
        self.origin = {"name": name, "target": self.target}

    def encode(self, headwords: Sequence[str], cache: BuildCache) -> Float32s:
        """Zeros for a word of which the tokenizer knows no part."""
        return cache.encoded(self._encode, [strip_marks(word) for word in headwords])

    @predicting()
    def _encode(self, words: Sequence[str]) -> Float32s:
        encoded = self.tokenizer(
            words, truncation=True, max_length=_MAX_TOKENS, return_special_tokens_mask=True
        )
        ids, special = encoded["input_ids"], encoded["special_tokens_mask"]
        by_length = defaultdict(list)  # so that no batch needs padding
        for row, tokens in enumerate(ids):
            own = {token for token, added in zip(tokens, special[row], strict=True) if not added}
            if own - {self.tokenizer.unk_token_id}:
                by_length[len(tokens)].append(row)
        batches = [
            rows[start : start + _BATCH_TOKENS // length]
            for length, rows in by_length.items()
            for start in range(0, len(rows), _BATCH_TOKENS // length)
        ]
        found = np.zeros((len(words), self._width), np.float32)
        for rows in batches:
            inputs = torch.tensor([ids[row] for row in rows], device=self.device)
            weights = 1 - inputs.new_tensor([special[row] for row in rows])[..., None]
            states = self.model(input_ids=inputs, attention_mask=torch.ones_like(inputs))[0]
            found[rows] = ((states * weights).sum(1) / weights.sum(1)).cpu().numpy()
        return found
