"""Several estimates of where a gloss's word lies: ridge regressions and nearest neighbours.

They learn from lessons: the training glosses, then the training headwords, each read as a gloss
of itself. A training gloss is estimated without the lessons of its own headword, so that the
mixer learns from estimates that are no better than those for an unseen word.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields

import numpy as np
import torch
from scipy.sparse import csr_matrix, vstack
from torch import Tensor
from torch.nn.functional import embedding_bag, normalize

from codwoe_kit.systems.ranker.features import Features
from codwoe_kit.systems.ranker.space import Space
from codwoe_kit.training.checkpoints import Tensors

_COMMON_PIECES = 4096
_COMMON_SHAPES = 1536
_LANDMARKS = 2048
_SHARPNESS = 3.0
_NEIGHBOURS = 64
_SOFTNESS = 0.1
_BLOCK = 1024


@dataclass(frozen=True, eq=False)
class MixerInputs:
    """What the mixer is given of some glosses, for one target."""

    estimates: Mapping[str, Tensor]
    similarities: Mapping[str, Tensor]

    def take(self, rows: Tensor) -> "MixerInputs":
        return MixerInputs(*({k: v[rows] for k, v in part.items()} for part in vars(self).values()))

    def side_by_side(self) -> Tensor:
        return torch.cat([*self.estimates.values(), *self.similarities.values()], 1)


@dataclass(frozen=True, eq=False)
class Neighbours:
    rows: Tensor
    closeness: Tensor


@dataclass(frozen=True, eq=False)
class FittedEstimators:
    memory: Tensors
    """All that is saved. What belongs to one target is under "<target>/"."""

    def space(self, target: str) -> Space:
        return Space(*(self.memory[f"{target}/{field.name}"] for field in fields(Space)))

    def regressors(self, texts: Features, kind: str = "gloss") -> Iterator[tuple[str, Tensor]]:
        """The inputs of each ridge regression, of about unit length at most."""
        for n in range(len(texts.states)):
            yield f"encoder {n + 1}", self._states(texts, n, kind)
        yield "pieces", self._tf_idf(texts.pieces, "")
        blocks = (texts[at : at + _BLOCK] for at in range(0, max(len(texts), 1), _BLOCK))
        likeness = torch.cat([self._likeness(self._whole(each, kind)) for each in blocks])
        yield "kernel", (likeness - self.memory["kernel centre"]) @ self.memory["kernel basis"]

    def set_landmarks(self, glosses: Features) -> None:
        """Nyström's approximation of a Gaussian kernel, from glosses spread through the lessons."""
        step = -(-len(glosses) // _LANDMARKS)
        self.memory["landmarks"] = self._whole(glosses[::step], "gloss")
        likeness = self._likeness(self.memory["landmarks"])
        values, vectors = torch.linalg.eigh(likeness)
        self.memory["kernel centre"] = likeness.mean(0)
        self.memory["kernel basis"] = 1.5 * vectors / values.clamp(min=1e-3).sqrt()

    def _likeness(self, wholes: Tensor) -> Tensor:
        return (_SHARPNESS * (wholes @ self.memory["landmarks"].T - 1)).exp()

    def _whole(self, texts: Features, kind: str) -> Tensor:
        """Meaning and shape together, so that the kernel can learn how the two combine."""
        shape = 0.6 * self._tf_idf(texts.shapes, "shape ")
        return normalize(torch.cat([self._states(texts, 0, kind), shape], 1))

    def _states(self, texts: Features, n: int, kind: str) -> Tensor:
        centred = normalize(texts.states[n] - self.memory[f"{kind} centre {n}"], dim=2)
        return normalize(centred.flatten(1))

    def _tf_idf(self, counts: csr_matrix, name: str) -> Tensor:
        tf_idf, rarity = counts.copy(), self.memory[f"{name}rarity"].numpy()
        tf_idf.data = (1 + np.log(tf_idf.data)) * rarity[tf_idf.indices]
        lengths = np.sqrt(tf_idf.power(2) @ np.ones(tf_idf.shape[1], np.float32)).clip(min=1)
        common = tf_idf[:, self.memory[f"{name}common"].numpy()].toarray()
        return torch.from_numpy(common / lengths[:, None])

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

    def evidence(self, glosses: Features, targets: Sequence[str]) -> dict[str, MixerInputs]:
        """For glosses that are not among the lessons."""
        regressed: dict[str, Tensors] = {target: {} for target in targets}
        for name, inputs in self.regressors(glosses):
            for target, estimates in regressed.items():
                for n, weights in enumerate(self.memory[f"{target}/{name}"]):
                    estimates[f"{name} #{n}"] = inputs @ weights
        return self.completed(regressed, self.neighbours(glosses))

    def completed(
        self, regressed: Mapping[str, Tensors], neighbours: Mapping[str, Neighbours]
    ) -> dict[str, MixerInputs]:
        """Adds the neighbours' estimates, and how close the first, second and eighth are."""
        similarities, estimates = {}, {target: dict(each) for target, each in regressed.items()}
        for name, near in neighbours.items():
            places = torch.tensor([0, 1, 7]).clamp(max=near.closeness.shape[1] - 1)
            similarities[name] = near.closeness[:, places]
            weights = (near.closeness / _SOFTNESS).softmax(1) * (near.closeness > 0)
            for target, each in estimates.items():
                offsets = self.memory[f"{target}/offsets"]
                each[name] = embedding_bag(
                    near.rows, offsets, per_sample_weights=weights, mode="sum"
                )
        return {target: MixerInputs(each, similarities) for target, each in estimates.items()}


def start_estimators(glosses: Features, headwords: Features) -> FittedEstimators:
    """With all that does not depend on the targets."""
    estimators = FittedEstimators({})
    for name, counts, most in (
        ("", vstack([glosses.pieces, headwords.pieces], "csr"), _COMMON_PIECES),
        ("shape ", glosses.shapes, _COMMON_SHAPES),
    ):
        uses = torch.from_numpy(np.bincount(counts.indices, minlength=counts.shape[1]))
        commonest = uses.argsort(descending=True, stable=True)
        rarity = 1 + ((1 + counts.shape[0]) / (1 + uses)).log()
        estimators.memory[f"{name}rarity"] = rarity * (uses > 1)
        estimators.memory[f"{name}common"] = commonest[: min(most, int((uses > 1).sum()) + 1)]
    for kind, texts in (("gloss", glosses), ("headword", headwords)):
        for n, states in enumerate(texts.states):
            estimators.memory[f"{kind} centre {n}"] = states.mean(0)
        estimators.memory[f"{kind} meanings"] = estimators.meanings(texts, kind)
    estimators.set_landmarks(glosses)
    return estimators
