"""Find the words that fit a description, or measure an index on a file of descriptions."""

import argparse
import json
from dataclasses import asdict

from codwoe_kit.arabic.word_keys import word_key
from codwoe_kit.cli import options
from codwoe_kit.cli.parsing import Options
from codwoe_kit.errors import log, log_note, plural, safe_excerpt
from codwoe_kit.files import limits
from codwoe_kit.lookup.filters import Filters
from codwoe_kit.scoring.report import plain_table


def configure(add: Options) -> None:
    add.text("text TEXT", "what the word means", nargs="*")
    add.path("--evaluate FILE", "words and their descriptions")
    add.path("--index", required=True)
    add.number("-k", "how many words (default: 10; 1,000 to evaluate)")
    add.text("--pos", "only this part of speech", default="")
    add.number("--length N", "only so many letters", default=0)
    add.text("--starts LETTERS", "only words that begin so", default="")
    add.text("--pattern", "only this spelling: ? is one letter and * any number", default="")
    options.add_device(add)
    options.add_json(add)


def execute(args: argparse.Namespace) -> None:
    filters = Filters(args.pos, args.length, args.starts, args.pattern)
    if bool(args.text) == bool(args.evaluate):
        args.usage_error("give either TEXT or --evaluate FILE")
    if args.evaluate:
        if filters != Filters():
            args.usage_error("--evaluate takes no filters")
        return _evaluate(args)
    from codwoe_kit.lookup.index import Index

    index = Index(args.index, args.device)
    matches = index.search(" ".join(args.text), args.k or 10, **asdict(filters))
    if args.json:
        print(json.dumps({"results": list(map(asdict, matches))}, indent=1))
    elif matches:
        rows = [
            {
                "word": safe_excerpt(each.word),
                "pos": safe_excerpt(each.pos),
                "definition": safe_excerpt(each.gloss, 100),
            }
            for each in matches
        ]
        print(plain_table(rows, labels=rows[0]))
    else:
        log.info("no word fits these filters")
    return None


def _evaluate(args: argparse.Namespace) -> None:
    from codwoe_kit.lookup.evaluating import evaluate, read_descriptions
    from codwoe_kit.lookup.index import Index

    pairs = read_descriptions(args.evaluate)
    index = Index(args.index, args.device)
    known = {word_key(word, index.language) for word in index.lexicon.words}
    if absent := sum(word_key(word, index.language) not in known for word, _ in pairs):
        log_note(f"the index lacks the word of {plural(absent, 'description')}")
    result = evaluate(index, pairs, args.k or limits.RANKED)
    if args.json:
        report = {"items": len(pairs), "not_in_index": absent, "scores": result.means}
        print(json.dumps(report, indent=1))
    else:
        print(plain_table([{"items": str(len(pairs))} | result.cells()], labels=()))
