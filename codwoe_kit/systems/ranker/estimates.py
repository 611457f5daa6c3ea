"""Several estimates of where a gloss's word lies: ridge regressions and nearest neighbours.

They learn from lessons: the training glosses, then the training headwords, each read as a gloss
of itself. A training gloss is estimated without the lessons of its own headword, so that the
mixer learns from estimates that are no better than those for an unseen word.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields

import numpy as np
import torch
from scipy.sparse import vstack
from torch import Tensor
from torch.nn.functional import embedding_bag, normalize

from codwoe_kit.systems.ranker.features import Features
from codwoe_kit.systems.ranker.space import Space
from codwoe_kit.training.checkpoints import Tensors

_COMMON_PIECES = 4096
_NEIGHBOURS = 64
_SOFTNESS = 0.1
_BLOCK = 1024


@dataclass(frozen=True, eq=False)
class Evidence:
    """What the mixer is given of some glosses, for one target."""

    estimates: Mapping[str, Tensor]
    clues: Mapping[str, Tensor]

    def take(self, rows: Tensor) -> "Evidence":
        return Evidence(*({k: v[rows] for k, v in part.items()} for part in vars(self).values()))

    def side_by_side(self) -> Tensor:
        return torch.cat([*self.estimates.values(), *self.clues.values()], 1)


@dataclass(frozen=True, eq=False)
class Neighbours:
    rows: Tensor
    closeness: Tensor


@dataclass(frozen=True, eq=False)
class Lessons:
    memory: Tensors
    """All that is saved. What belongs to one target is under "<target>/"."""

    def space(self, target: str) -> Space:
        return Space(*(self.memory[f"{target}/{field.name}"] for field in fields(Space)))

    def regressors(self, texts: Features, kind: str = "gloss") -> Iterator[tuple[str, Tensor]]:
        """The inputs of each ridge regression, of unit length at most."""
        for n, states in enumerate(texts.states):
            centred = normalize(states - self.memory[f"{kind} centre {n}"], dim=2)
            yield f"encoder {n + 1}", normalize(centred.flatten(1))
        tf_idf = texts.pieces.copy()
        tf_idf.data = (1 + np.log(tf_idf.data)) * self.memory["rarity"].numpy()[tf_idf.indices]
        lengths = np.sqrt(tf_idf.power(2) @ np.ones(tf_idf.shape[1], np.float32)).clip(min=1)
        common = tf_idf[:, self.memory["common"].numpy()].toarray()
        yield "pieces", torch.from_numpy(common / lengths[:, None])

    def meanings(self, texts: Features, kind: str = "gloss") -> Tensor:
        tops = (
            s[:, -1] - self.memory[f"{kind} centre {n}"][-1] for n, s in enumerate(texts.states)
        )
        return normalize(torch.cat([normalize(top) for top in tops], 1))

    def neighbours(
        self, texts: Features, words: tuple[Tensor, Tensor] | None = None
    ) -> dict[str, Neighbours]:
        """`words` number the texts' headwords and the lessons'; a text does not see its own."""
        meanings, found, start = self.meanings(texts), {}, 0
        for kind in ("gloss", "headword"):
            keys, blocks = self.memory[f"{kind} meanings"], []
            for at in range(0, len(texts) if len(keys) else 0, _BLOCK):
                closeness = meanings[at : at + _BLOCK] @ keys.T
                if words:
                    own = words[0][at : at + _BLOCK, None] == words[1][start : start + len(keys)]
                    closeness.masked_fill_(own, -1)
                blocks.append(closeness.topk(min(_NEIGHBOURS, len(keys))))
            if blocks:
                closeness, rows = map(torch.cat, zip(*blocks, strict=True))
                found[f"{kind} neighbours"] = Neighbours(rows + start, closeness)
            start += len(keys)
        return found

    def evidence(self, glosses: Features, targets: Sequence[str]) -> dict[str, Evidence]:
        """For glosses that are not among the lessons."""
        regressed: dict[str, Tensors] = {target: {} for target in targets}
        for name, inputs in self.regressors(glosses):
            for target, estimates in regressed.items():
                for n, weights in enumerate(self.memory[f"{target}/{name}"]):
                    estimates[f"{name} #{n}"] = inputs @ weights
        return self.completed(regressed, self.neighbours(glosses))

    def completed(
        self, regressed: Mapping[str, Tensors], neighbours: Mapping[str, Neighbours]
    ) -> dict[str, Evidence]:
        """Adds the neighbours' estimates, and how close the first, second and eighth are."""
        clues, estimates = {}, {target: dict(each) for target, each in regressed.items()}
        for name, near in neighbours.items():
            places = torch.tensor([0, 1, 7]).clamp(max=near.closeness.shape[1] - 1)
            clues[name] = near.closeness[:, places]
            weights = (near.closeness / _SOFTNESS).softmax(1) * (near.closeness > 0)
            for target, each in estimates.items():
                offsets = self.memory[f"{target}/offsets"]
                each[name] = embedding_bag(
                    near.rows, offsets, per_sample_weights=weights, mode="sum"
                )
        return {target: Evidence(each, clues) for target, each in estimates.items()}


def start_lessons(glosses: Features, headwords: Features) -> Lessons:
    """With all that does not depend on the targets."""
    pieces = vstack([glosses.pieces, headwords.pieces], "csr")
    uses = torch.from_numpy(np.bincount(pieces.indices, minlength=pieces.shape[1]))
    rarity = (1 + ((1 + pieces.shape[0]) / (1 + uses)).log()) * (uses > 1)
    common = uses.argsort(descending=True, stable=True)[
        : min(_COMMON_PIECES, int((uses > 1).sum()) + 1)
    ]
    lessons = Lessons({"rarity": rarity, "common": common})
    for kind, texts in (("gloss", glosses), ("headword", headwords)):
        for n, states in enumerate(texts.states):
            lessons.memory[f"{kind} centre {n}"] = states.mean(0)
        lessons.memory[f"{kind} meanings"] = lessons.meanings(texts, kind)
    return lessons
