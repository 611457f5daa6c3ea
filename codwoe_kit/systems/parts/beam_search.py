"""Beam search that can spell nothing but the candidate words."""

import inspect
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor


@dataclass(slots=True)
class Trie:
    after: dict[int, "Trie"] = field(default_factory=dict)
    words: list[int] = field(default_factory=list)
    """The candidates that end here. A tokenizer may spell several alike."""


def make_trie(spellings: Iterable[Sequence[int]]) -> Trie:
    root = Trie()
    for number, tokens in enumerate(spellings):
        node = root
        for token in tokens:
            node = node.after.get(token) or node.after.setdefault(token, Trie())
        node.words.append(number)
    return root


def likeliest(model: Any, states: Tensor, trie: Trie, count: int) -> list[int]:
    """The `count` best candidates for one text's encoder `states`, with a beam of that width.

    A longer spelling only loses probability, so beginnings below the last word kept are dropped.
    """
    device, cache = states.device, None
    nodes, totals = [trie], torch.zeros(1, device=device)
    tokens = torch.tensor([model.config.decoder_start_token_id], device=device)
    found: list[tuple[float, int]] = []
    # transformers 5.15 has the older name, and passes over the newer one without a word.
    cache_key = (
        "cache" if "cache" in inspect.signature(model.forward).parameters else "past_key_values"
    )
    while nodes:
        step = model(
            encoder_outputs=(states.expand(len(nodes), -1, -1),),
            decoder_input_ids=tokens[:, None],
            use_cache=True,
            **{cache_key: cache},
        )
        ways = [(beam, token) for beam, node in enumerate(nodes) for token in node.after]
        beams, tokens = torch.tensor(ways, device=device).T
        totals = totals[beams] + step.logits[:, 0].float().log_softmax(1)[beams, tokens]
        values, going = totals.tolist(), list[int]()
        for way in totals.argsort(descending=True, stable=True).tolist():
            if len(found) == count and -values[way] >= found[-1][0]:
                break
            if ended := nodes[ways[way][0]].after[ways[way][1]].words:
                found = sorted([*found, *((-values[way], word) for word in ended)])[:count]
            elif len(going) < count:
                going.append(way)
        nodes = [nodes[ways[way][0]].after[ways[way][1]] for way in going]
        tokens, totals, cache = tokens[going], totals[going], step[cache_key]
        cache.reorder_cache(beams[going])
    return [word for _, word in found]
