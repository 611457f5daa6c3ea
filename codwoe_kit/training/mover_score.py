"""MoverScore (Zhao et al., 2019) as CODWOE computes it. A re-implementation.

It is 1 minus the least cost of moving one text's token vectors onto the other's.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from string import punctuation

import numpy as np
import ot
import torch
from tokenizers.normalizers import BertNormalizer
from tqdm import tqdm

from codwoe_kit.errors import InputError
from codwoe_kit.files.items.columns import Vectors
from codwoe_kit.global_state import restoring_random_state, restoring_settings
from codwoe_kit.scoring.ranking import Floats
from codwoe_kit.training.batching import TokenInputs, sorted_batches
from codwoe_kit.training.inference import predicting
from codwoe_kit.training.pretrained import ADVICE, load_pretrained

_PIECES = 512
_BATCH_PIECES = {"cpu": 1024, "cuda": 16384}


class PieceEncoder:
    def __init__(self, name: str) -> None:
        with restoring_settings(), restoring_random_state():
            tokenizer, self.model = load_pretrained(name)
        self.tokenizer = tokenizer.backend_tokenizer
        self.tokenizer.normalizer = BertNormalizer(lowercase=True)  # although the model is cased
        self.tokenizer.enable_truncation(_PIECES)
        signs, pieces = set(punctuation), self.tokenizer.get_vocab()
        self.counts = np.zeros(max(pieces.values()) + 1, bool)
        self.counts[
            [n for piece, n in pieces.items() if "##" not in piece and piece not in signs]
        ] = 1

    def __call__(self, texts: Sequence[str]) -> Iterator[tuple[int, Vectors]]:
        """In any order: a text's row, and unit vectors for its pieces that count."""
        sound = [text.encode(errors="ignore").decode() for text in texts]  # no lone surrogates
        inputs = TokenInputs([each.ids for each in self.tokenizer.encode_batch(sound)])
        device = self.model.device
        batches = sorted_batches(inputs.lengths, _BATCH_PIECES.get(device.type, 4096))
        for rows in tqdm(batches, "MoverScore", leave=False, delay=2, disable=None):
            pieces = inputs.batch(rows)
            present = np.arange(pieces.shape[1]) < inputs.lengths[rows, None]
            with predicting():
                mask = torch.from_numpy(present).to(device)
                states = self.model(pieces.to(device), attention_mask=mask)[0]
                units = torch.nn.functional.normalize(states, dim=2).cpu().numpy()
            kept = present & self.counts[pieces.numpy()]
            yield from zip(rows.tolist(), map(np.ndarray.__getitem__, units, kept), strict=True)


@cache
def open_encoder(name: str) -> PieceEncoder:
    return PieceEncoder(name)


@cache
def why_unusable(name: str, variable: str) -> str:
    """Empty if the model opens. A hub that cannot be reached is asked only once."""
    try:
        open_encoder(name)
    except InputError as error:
        return str(error).replace(ADVICE, f"go online, or set {variable} to a copy's folder")
    return ""


class MoverScorer:
    """Keeps the gold's vectors, so that a further upload costs only its own."""

    def __init__(self, model: str, gold: Sequence[str]) -> None:
        self.encoder = open_encoder(model)
        rows = _rows_of(gold)
        vectors = dict(self.encoder(list(rows)))
        of_text = {text: vectors[number] for number, text in enumerate(rows)}
        self.gold = [of_text[text] for text in gold]

    def __call__(self, predictions: Sequence[str]) -> Floats:
        rows, scores = _rows_of(predictions), np.empty(len(predictions))
        groups = list(rows.values())
        for number, vectors in self.encoder(list(rows)):
            scores[groups[number]] = [pair_score(vectors, self.gold[row]) for row in groups[number]]
        return scores

    def of_constants(self, texts: Sequence[str]) -> list[float]:
        """The mean score of each, if it were the answer for every item."""
        encoded = sorted(self.encoder(texts), key=lambda pair: pair[0])
        return [float(np.mean([pair_score(own, gold) for gold in self.gold])) for _, own in encoded]


def _rows_of(texts: Sequence[str]) -> dict[str, list[int]]:
    rows: dict[str, list[int]] = {}
    for row, text in enumerate(texts):
        rows.setdefault(text, []).append(row)
    return rows


def pair_score(ours: Vectors, gold: Vectors) -> float:
    """Whole masses, which are equal within each text, keep the solver exact."""
    squares = np.square(ours).sum(1)[:, None] + (np.square(gold).sum(1) - 2 * (ours @ gold.T))
    distances = np.sqrt(squares.clip(min=0), dtype=np.float64)
    rows, columns = distances.shape
    masses = np.full(rows, float(columns)), np.full(columns, float(rows))
    cost = ot.emd2(*masses, distances, numItermax=10**7, center_dual=False, check_marginals=False)
    return float(1 - cost / (rows * columns))
