"""Build a task from a dictionary and vectors."""

import argparse
import json
from dataclasses import asdict, replace
from functools import partial
from typing import TYPE_CHECKING

from codwoe_kit.arabic.stemming import STEMMERS, load_stemmer, stemmers_at_hand
from codwoe_kit.cli import options
from codwoe_kit.cli.data import options as data_options
from codwoe_kit.cli.parsing import Options, note_unused, path
from codwoe_kit.errors import listed
from codwoe_kit.files.candidates import CANDIDATES_FILE
from codwoe_kit.files.items.entries import TARGET_NAME
from codwoe_kit.files.items.unchecked import TEXT_KEYS
from codwoe_kit.files.output.atomic import check_new_folder
from codwoe_kit.files.output.build_cache import BuildCache, resumable
from codwoe_kit.files.word_vectors import load_vectors
from codwoe_kit.tracks import TRACKS

if TYPE_CHECKING:
    from codwoe_kit.building.builder import Summary, TaskPlan

_TAKEN_NAMES = {"sgns", *TEXT_KEYS, *(track.answer_key for track in TRACKS.values())}


def configure(add: Options) -> None:
    add.choice("preset", ["starter"], "the built-in Arabic task", nargs="?")
    add.path("--out TASK", required=True)
    add.text("--lang", "the headwords' language", type=data_options.language)
    add.switch("--words-only", "no target vectors: a task of ranking words")
    tracks = "gloss to vector, vector to gloss, or a task for each (default: rd)"
    add.choice("--track", ("rd", "defmod", "both"), tracks, default="rd")
    dictionary = add.group("dictionary")
    data_options.add_dictionary(dictionary, required=False)
    dictionary.many("--keep-column NAME", "copy it to all files but test.json; may be repeated")

    sgns = add.group("the sgns target")
    sgns.path("--vectors FILE", "word2vec, GloVe, fastText, or a gensim model such as AraVec")
    sgns.path("--ngram-vectors FILE", "a separate model for headwords of several words")
    sgns.path("--corpus FILE", "plain or gzipped text to train the vectors on instead")
    sgns.path("--camel-db FILE", "a morphology database for CAMeL Tools (default: its MSA one)")
    sgns.path("--farasa-jar FILE", "your copy of FarasaSegmenterJar.jar")
    usual = "(default: camel and farasa where set up, else simplemma)"
    sgns.text("--stemmers A,B", f"from {', '.join(STEMMERS)}, or none {usual}", type=_stemmers)
    options.add_vectors_format(sgns)
    data_options.add_sgns(sgns)

    contextual = add.group("a contextual target")
    contextual.text("--encoder MODEL", "a Hugging Face name or a folder")
    contextual.text("--encoder-target NAME", "(default: its type)", type=_target, default="")
    options.add_device(contextual)

    splits = add.group("splits")
    splits.switch("--paper-splits", "split at random as KSAA-RD did, leaks and all")
    like = "put every word, definition and vector in the split that this task has it in"
    splits.many("--split-like TASK", f"{like}; may be repeated", type=path)
    splits.many("--keep-out TASK", "leave out this task's dev and test headwords", type=path)
    options.add_json(add)


def execute(args: argparse.Namespace) -> None:
    _check_usage(args)
    from codwoe_kit.building.builder import build_task, held_out_headwords
    from codwoe_kit.building.split_like import read_earlier_tasks

    _note_unused(args)
    check_new_folder(args.out)
    keep_out = {word for task in args.keep_out for word in held_out_headwords(task)}
    earlier = read_earlier_tasks(args.split_like)
    encoder = None
    if args.encoder:
        from codwoe_kit.building.contextual import HeadwordEncoder

        encoder = HeadwordEncoder(args.encoder, args.device, args.encoder_target)
    with resumable(args.out) as cache:
        plan = _plan(args, cache)
        plan = replace(plan, encoder=encoder, paper_splits=args.paper_splits, keep_out=keep_out)
        plan = replace(plan, split_like=earlier, keep_columns=args.keep_column)
        plan = replace(
            plan, reverse_dictionary=args.track != "defmod", definitions=args.track != "rd"
        )
        summary = build_task(plan, args.out, cache)
    print(json.dumps(asdict(summary), indent=1) if args.json else _describe(summary, args))


def _check_usage(args: argparse.Namespace) -> None:
    sgns = bool(args.vectors or args.corpus)
    stemming = bool(args.stemmers or args.camel_db or args.farasa_jar)
    for wrong, message in [
        (bool(args.preset) == bool(args.dictionary), "give either starter or --dictionary"),
        (args.preset and sgns, "starter has its own vectors; use --dictionary arramooz"),
        (args.dictionary and not args.lang, "--dictionary needs --lang"),
        (
            args.dictionary and args.words_only == bool(sgns or args.encoder),
            "give --vectors, --corpus or --encoder, or else --words-only",
        ),
        (args.preset and args.words_only, "starter has vectors; use --dictionary arramooz"),
        (args.words_only and args.track != "rd", "definition modelling needs vectors"),
        (args.paper_splits and args.track == "both", "--paper-splits is for one track"),
        (args.vectors and args.corpus, "give either --vectors or --corpus"),
        (args.ngram_vectors and not args.vectors, "--ngram-vectors needs --vectors"),
        (args.paper_splits and args.split_like, "give either --paper-splits or --split-like"),
        (stemming and not sgns, "stemmers need --vectors or --corpus"),
    ]:
        if wrong:
            args.usage_error(message)


def _note_unused(args: argparse.Namespace) -> None:
    if args.preset:
        note_unused(args, "for the starter task", "lang", "format", "sheet", "lemma_separator")
    if not args.corpus:
        note_unused(args, "without --corpus", "dimension", "epochs", "min_count")
    if not args.vectors:
        note_unused(args, "without --vectors", "vectors_format")
    if not args.encoder:
        note_unused(args, "without --encoder", "encoder_target", "device")
    for stemmer, option in (("camel", "camel_db"), ("farasa", "farasa_jar")):
        if args.stemmers is not None and stemmer not in args.stemmers:
            note_unused(args, f"unless --stemmers has {stemmer}", option)


def _plan(args: argparse.Namespace, cache: BuildCache) -> "TaskPlan":
    """The quick parts first, so that a mistake shows before any vectors are trained."""
    from codwoe_kit.building.builder import TaskPlan

    if args.preset:
        from codwoe_kit.building.starter import starter_plan

        return starter_plan(args.seed, cache)
    plan = TaskPlan(data_options.dictionary_from(args), args.lang, seed=args.seed)
    if not (args.vectors or args.corpus):
        return plan
    names = args.stemmers
    if names is None:
        names = stemmers_at_hand(args.lang, args.camel_db, args.farasa_jar)
    data = {"camel": args.camel_db, "farasa": args.farasa_jar}
    stemmers = [load_stemmer(name, data.get(name), language=args.lang) for name in names]
    load = partial(load_vectors, kind=args.vectors_format, on_demand=True)
    ngrams = args.ngram_vectors and load(args.ngram_vectors)
    vectors = data_options.vectors_from_corpus(args, cache) if args.corpus else load(args.vectors)
    return replace(plan, vectors=vectors, ngram_vectors=ngrams, stemmers=stemmers)


def _describe(summary: "Summary", args: argparse.Namespace) -> str:
    from codwoe_kit.building.builder import subfolder
    from codwoe_kit.building.saving import REJECTED

    lines = [f"{args.out}: " + ", ".join(f"{n:,} {split}" for split, n in summary.items.items())]
    targets = ", ".join(f"{name} ({n})" for name, n in summary.targets.items())
    if args.track == "both":
        lines += [f"tasks: {subfolder(args.out, 'rd')} and {subfolder(args.out, 'defmod')}"]
    kind = "targets" if args.track == "rd" else "vectors"
    lines += [f"{kind}: {targets or f'the words alone, all listed in {CANDIDATES_FILE}'}"]
    if summary.steps:
        lines += [f"sgns vectors by step (stemmers: {', '.join(summary.stemmers) or 'none'}):"]
        lines += [f"{count:9,}  {step}" for step, count in summary.steps.items()]
    if summary.rejected:
        folder = subfolder(args.out, "rd") if args.track == "both" else args.out
        lines += [f"left out, and listed in {folder / REJECTED}:"]
        lines += [f"{count:9,}  {reason}" for reason, count in summary.rejected.items()]
    if summary.dropped_columns:
        lines += [
            f"columns dropped (--keep-column keeps one): {listed(summary.dropped_columns, 50)}"
        ]
    for cause, differences in summary.unlike.items():
        lines += [f"the splits differ, probably because {cause}:"]
        lines += [f"  {each}" for each in differences]
    return "\n".join(lines)


def _stemmers(text: str) -> list[str]:
    names = [name.strip() for name in text.lower().split(",") if name.strip() != "none"]
    if not set(names) <= set(STEMMERS):
        raise argparse.ArgumentTypeError(f"choose from {', '.join(STEMMERS)}, or none")
    return list(dict.fromkeys(names))


def _target(text: str) -> str:
    if text and (not TARGET_NAME.fullmatch(text) or text.lower() in _TAKEN_NAMES):
        raise argparse.ArgumentTypeError("expected a new name of letters and digits")
    return text.lower()
