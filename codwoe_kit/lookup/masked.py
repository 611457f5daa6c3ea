"""Asks a masked language model which word a description defines."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor

from codwoe_kit.errors import InputError, quoted
from codwoe_kit.systems.parts.encoders import token_limit
from codwoe_kit.training.pretrained import load_pretrained, save_pretrained

_BEFORE, _AFTER = 'The word " ', '" means '
_LEAST = -16.0
_ADVICE = "choose another with --masked-model NAME, or do without it with --masked-model none"


class MaskedModel:
    def __init__(self, name: str, max_tokens: int, device: str) -> None:
        self.tokenizer, self.model = load_pretrained(name, device, "AutoModelForMaskedLM", _ADVICE)
        if not self.tokenizer.mask_token:
            raise InputError(f"the model {quoted(name, 200)} has no mask token; {_ADVICE}")
        self._max_tokens = token_limit(self.model, max_tokens)
        self._prompt = _BEFORE + self.tokenizer.mask_token + _AFTER
        at = self.tokenizer(self._prompt)["input_ids"].index(self.tokenizer.mask_token_id)
        # The last layer is a third of the work, and only the mask's position needs it.
        self.model.get_output_embeddings().register_forward_pre_hook(
            lambda _, inputs: inputs[0][:, at : at + 1]
        )

    def save(self, folder: Path) -> None:
        save_pretrained(folder, self.tokenizer, self.model)

    def spell(self, words: Sequence[str]) -> tuple[Tensor, Tensor]:
        """Each word's first token, and whether that is all of it."""
        spelled = self.tokenizer([f" {word}" for word in words], add_special_tokens=False)
        rows, unknown = spelled["input_ids"], [self.tokenizer.unk_token_id]
        first = torch.tensor([tokens[0] if tokens else 0 for tokens in rows])
        return first, torch.tensor([len(tokens) == 1 and tokens != unknown for tokens in rows])

    def __call__(self, description: str) -> Tensor:
        """The log-probability of each token."""
        text = f"{self._prompt}{description.rstrip('.?! ')}."
        tokens = self.tokenizer(text, truncation=True, max_length=self._max_tokens)["input_ids"]
        logits = self.model(input_ids=torch.tensor([tokens], device=self.model.device)).logits
        chances: Tensor = logits[0, 0].float().log_softmax(0).clamp(min=_LEAST).cpu()
        return chances
