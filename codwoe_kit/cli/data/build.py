"""Build a task from a dictionary and vectors."""

import argparse
import json
from dataclasses import asdict, replace
from typing import TYPE_CHECKING

from codwoe_kit.arabic.stemming import STEMMERS, load_stemmer, stemmers_at_hand
from codwoe_kit.cli import options
from codwoe_kit.cli.data import options as data_options
from codwoe_kit.files.candidates import CANDIDATES_FILE
from codwoe_kit.files.items.entries import TARGET_NAME
from codwoe_kit.files.items.unchecked import TEXT_KEYS
from codwoe_kit.files.output.atomic import check_new_folder
from codwoe_kit.tracks import TRACKS

if TYPE_CHECKING:
    from codwoe_kit.building.builder import Summary, TaskPlan
    from codwoe_kit.files.output.build_cache import BuildCache

_TAKEN_NAMES = {"sgns", *TEXT_KEYS, *(track.answer_key for track in TRACKS.values())}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("preset", nargs="?", choices=["starter"], help="the built-in Arabic task")
    parser.add_argument("--out", type=options.path, required=True, metavar="TASK")
    parser.add_argument("--lang", type=data_options.language, help="the headwords' language")
    parser.add_argument(
        "--words-only", action="store_true", help="no target vectors: for systems that rank words"
    )
    data_options.add_dictionary(parser.add_argument_group("dictionary"), required=False)

    sgns = parser.add_argument_group("the sgns target")
    for flag, help in {
        "--vectors": "word2vec text or binary, GloVe, or a gensim model such as AraVec's",
        "--ngram-vectors": "a separate model for headwords of several words",
        "--corpus": "plain or gzipped text to train the vectors on instead",
        "--camel-db": "a morphology database for CAMeL Tools (default: its MSA one)",
        "--farasa-jar": "your copy of FarasaSegmenterJar.jar",
    }.items():
        sgns.add_argument(flag, type=options.path, metavar="FILE", help=help)
    sgns.add_argument(
        "--stemmers",
        type=_stemmers,
        metavar="A,B",
        help=f"from {', '.join(STEMMERS)}, or none "
        "(default: camel and farasa where set up, else simplemma)",
    )
    options.add_vectors_format(sgns)
    data_options.add_sgns(sgns)

    contextual = parser.add_argument_group("a contextual target")
    contextual.add_argument("--encoder", metavar="MODEL", help="a Hugging Face name or a folder")
    contextual.add_argument(
        "--encoder-target", type=_target, default="", metavar="NAME", help="(default: its type)"
    )
    options.add_device(contextual)

    splits = parser.add_argument_group("splits")
    splits.add_argument(
        "--paper-splits", action="store_true", help="split at random as KSAA-RD did, leaks and all"
    )
    splits.add_argument(
        "--keep-out",
        type=options.path,
        action="append",
        default=[],
        metavar="TASK",
        help="leave out the headwords of this task's dev and test; may be repeated",
    )
    options.add_json(parser)


def execute(args: argparse.Namespace) -> None:
    _check_usage(args)
    from codwoe_kit.building.builder import build_task, held_out_headwords
    from codwoe_kit.files.output.build_cache import resumable

    _note_unused(args)
    check_new_folder(args.out)
    keep_out = {word for task in args.keep_out for word in held_out_headwords(task)}
    encoder = None
    if args.encoder:
        from codwoe_kit.building.contextual import HeadwordEncoder

        encoder = HeadwordEncoder(args.encoder, args.device)
    with resumable(args.out) as cache:
        plan = replace(
            _plan(args, cache),
            encoder=encoder,
            encoder_target=args.encoder_target,
            paper_splits=args.paper_splits,
            keep_out=keep_out,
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
        (args.vectors and args.corpus, "give either --vectors or --corpus"),
        (args.ngram_vectors and not args.vectors, "--ngram-vectors needs --vectors"),
        (stemming and not sgns, "stemmers need --vectors or --corpus"),
    ]:
        if wrong:
            args.usage_error(message)


def _note_unused(args: argparse.Namespace) -> None:
    if args.preset:
        options.note_unused(args, "for the starter task", "lang", "format", "sheet")
    if not args.corpus:
        options.note_unused(args, "without --corpus", "dimension", "epochs", "min_count")
    if not args.vectors:
        options.note_unused(args, "without --vectors", "vectors_format")
    if not args.encoder:
        options.note_unused(args, "without --encoder", "encoder_target", "device")
    for stemmer, option in (("camel", "camel_db"), ("farasa", "farasa_jar")):
        if args.stemmers is not None and stemmer not in args.stemmers:
            options.note_unused(args, f"unless --stemmers has {stemmer}", option)


def _plan(args: argparse.Namespace, cache: "BuildCache") -> "TaskPlan":
    """The quick parts first, so that a mistake shows before any vectors are trained."""
    from codwoe_kit.building.builder import TaskPlan
    from codwoe_kit.files.word_vectors import load_vectors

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
    ngrams = args.ngram_vectors and load_vectors(args.ngram_vectors, args.vectors_format)
    if args.corpus:
        vectors = data_options.vectors_from_corpus(args, cache)
    else:
        vectors = load_vectors(args.vectors, args.vectors_format)
    return replace(plan, vectors=vectors, ngram_vectors=ngrams, stemmers=stemmers)


def _describe(summary: "Summary", args: argparse.Namespace) -> str:
    from codwoe_kit.building.saving import REJECTED

    lines = [f"{args.out}: " + ", ".join(f"{n:,} {split}" for split, n in summary.items.items())]
    targets = ", ".join(f"{name} ({n})" for name, n in summary.targets.items())
    lines += [f"targets: {targets or f'the words alone, all listed in {CANDIDATES_FILE}'}"]
    if summary.steps:
        lines += [f"sgns vectors by step (stemmers: {', '.join(summary.stemmers) or 'none'}):"]
        lines += [f"{count:9,}  {step}" for step, count in summary.steps.items()]
    if summary.rejected:
        lines += [f"left out, and listed in {args.out / REJECTED}:"]
        lines += [f"{count:9,}  {reason}" for reason, count in summary.rejected.items()]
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
