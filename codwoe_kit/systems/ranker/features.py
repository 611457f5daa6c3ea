"""What the ranker reads in a text: frozen encoders' states, its words' pieces and its shape."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from scipy.sparse import csr_matrix
from torch import Tensor

from codwoe_kit.files.output.build_cache import BuildCache
from codwoe_kit.systems.parts.encoders import Encoder, mean_state
from codwoe_kit.systems.ranker.spelling_features import count, pieces, shapes
from codwoe_kit.training.batching import sorted_batches
from codwoe_kit.training.inference import predicting

_BATCH_TOKENS = 2048


@dataclass(frozen=True, eq=False)
class Features:
    states: Sequence[Tensor]
    """For each encoder, texts x summaries x width. The last summary is the top layer's mean."""
    pieces: csr_matrix
    shapes: csr_matrix

    def __len__(self) -> int:
        return len(self.states[0])

    def __getitem__(self, rows: slice) -> "Features":
        return Features([each[rows] for each in self.states], self.pieces[rows], self.shapes[rows])


@torch.no_grad()
def summarise(encoder: Encoder, texts: Sequence[str]) -> Tensor:
    """The first token's top state, and the mean states at a third, two thirds and the top."""
    rows = {text: row for row, text in enumerate(dict.fromkeys(texts))}
    inputs = encoder.tokenize(list(rows))
    summaries = torch.empty(len(rows), 4, encoder.width)
    batches = sorted_batches(inputs.lengths, _BATCH_TOKENS)
    for batch in batches:
        tokens = inputs.batch(batch).to(encoder.model.device)
        with predicting():
            outputs, present = encoder(tokens, output_hidden_states=True)
        layers = outputs.hidden_states
        thirds = (layers[(len(layers) - 1) * third // 3].float() for third in (1, 2, 3))
        means = (mean_state(layer, present) for layer in thirds)
        summaries[batch] = torch.stack([layers[-1][:, 0].float(), *means], 1).cpu()
    return summaries[[rows[text] for text in texts]]


def summarise_once(
    encoder: Encoder, texts: Sequence[str], dtype: torch.dtype, cache: BuildCache
) -> Tensor:
    """`summarise` in the given precision, unless `cache` has its result."""
    about = [f"{float(each.detach().sum()):.4g}" for each in encoder.parameters()]
    about += [str(encoder.max_tokens), str(dtype)]
    encoder.to(dtype)
    states = cache.encoded(lambda some: summarise(encoder, some).numpy(), texts, about)
    return torch.from_numpy(states)


def make_features(states: Sequence[Tensor], texts: Sequence[str]) -> Features:
    return Features(states, count(pieces, texts), count(shapes, texts))
