"""The organisers' definition model: a causal transformer whose first position is the vector."""

import math

import torch
from torch import Tensor, nn

from codwoe_kit.systems.parts.token_vocabulary import BEGIN, END, UNKNOWN
from codwoe_kit.systems.parts.transformer_network import Layer, initialise, sinusoids
from codwoe_kit.training.batching import PADDING
from codwoe_kit.training.dropout import Dropout
from codwoe_kit.training.linear import Linear

Past = list[list[Tensor]]
"""Each layer's keys and values."""


class GlossDecoder(nn.Module):
    positions: Tensor
    scale: Tensor

    def __init__(
        self, words: int, dimension: int, *, width: int, layers: int, heads: int, dropout: float,
        length: int,
    ) -> None:  # fmt: skip
        super().__init__()
        self.source = nn.Identity() if dimension == width else nn.Linear(dimension, width)
        self.register_buffer("scale", torch.ones(()))
        self.embedding = nn.Embedding(words, width)
        self.register_buffer("positions", sinusoids(length, width), persistent=False)
        self.layers = nn.ModuleList(Layer(width, heads, dropout) for _ in range(layers))
        self.dropout = Dropout(dropout)
        self.output = Linear(width, words)
        initialise(self)

    def forward(self, tokens: Tensor, vectors: Tensor) -> Tensor:
        """The mean over the items of their glosses' negative log-probabilities."""
        return self.losses(tokens, vectors).sum() / len(tokens)

    def losses(self, tokens: Tensor, vectors: Tensor) -> Tensor:
        """Of each token after the mark of the beginning. Padding has none."""
        logits = self.output(self._start(vectors, tokens[:, :-1])[:, 1:].flatten(0, 1))
        wanted = tokens[:, 1:].flatten()
        losses = nn.functional.cross_entropy(logits, wanted, ignore_index=PADDING, reduction="none")
        return losses.view(len(tokens), -1)

    def decode(self, vectors: Tensor, beam: int) -> list[list[int]]:
        """For each vector, the beam's gloss with the best mean log-probability. 1 is greedy.

        A finished gloss keeps its place in the beam, and a finished beam leaves the batch.
        """
        count, device = len(vectors), vectors.device
        past: Past = [[] for _ in self.layers]
        states = self._start(vectors, torch.full((count, 1), BEGIN, device=device), past)
        items, totals = torch.arange(count, device=device), torch.zeros(count, 1, device=device)
        glosses = torch.empty(count, 1, 0, dtype=torch.long, device=device)
        ended, found = torch.zeros_like(totals, dtype=torch.bool), dict[int, list[int]]()
        for position in range(2, len(self.positions)):
            scores = self.output(states[:, -1]).log_softmax(1).unflatten(0, totals.shape)
            scores[..., [PADDING, BEGIN, UNKNOWN]] = -math.inf
            scores, tokens = scores.topk(min(beam, scores.shape[2]))
            scores[ended], tokens[ended] = -math.inf, PADDING
            scores[..., 0].masked_fill_(ended, 0)
            ways = (totals[..., None] + scores).flatten(1)
            totals, chosen = ways.topk(min(beam, ways.shape[1]))
            parents = chosen // tokens.shape[2]
            tokens = tokens.flatten(1).gather(1, chosen)
            rows = torch.arange(len(items), device=device)[:, None]
            glosses = torch.cat([glosses[rows, parents], tokens[..., None]], 2)
            parents = parents + rows * ended.shape[1]
            ended = (tokens == END) | (tokens == PADDING) | totals.isinf()
            done = ended.all(1) | (position == len(self.positions) - 1)
            best = (totals / (glosses != PADDING).sum(2)).argmax(1, keepdim=True)
            found |= zip(items[done].tolist(), glosses[rows, best][done, 0].tolist(), strict=True)
            items, totals, glosses, ended, parents = (
                each[~done] for each in (items, totals, glosses, ended, parents)
            )
            if not len(items):
                break
            past = [[each[parents.flatten()] for each in layer] for layer in past]
            states = self._run(self.embedding(glosses[..., -1].reshape(-1, 1)), position, past)
        return [found[item] for item in range(count)]

    def _start(self, vectors: Tensor, tokens: Tensor, past: Past | None = None) -> Tensor:
        # Adding a few rows to a standing gradient is cheaper than making a whole new one.
        self.embedding.sparse = tokens.is_cpu and self.embedding.weight.grad is not None
        first = self.source(vectors * self.scale)[:, None]
        return self._run(torch.cat([first, self.embedding(tokens)], 1), 0, past)

    def _run(self, x: Tensor, start: int, past: Past | None) -> Tensor:
        """Padding is on the right, where the causal mask hides it from all that counts."""
        end = start + x.shape[1]
        states: Tensor = self.dropout(x + self.positions[start:end])
        mask = torch.full((end - start, end), -math.inf, device=x.device).triu(start + 1)
        for number, layer in enumerate(self.layers):
            states = layer(states, mask, past and past[number])
        return states
