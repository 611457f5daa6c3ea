"""All that a training reads besides the settings, so that a change to any of it is noticed."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from pathlib import Path

from codwoe_kit.files.archives import is_leftover
from codwoe_kit.files.digests import file_digest, value_digest
from codwoe_kit.files.manifests import Manifest
from codwoe_kit.files.teams import SYSTEM
from codwoe_kit.runs.own_system import OwnSystem
from codwoe_kit.runs.recipes import Recipe
from codwoe_kit.runs.task_data import TrainingData

Digests = dict[str, str]
"""A digest under each name. The names are fit for a message."""

_TEXTS = "the items' words and labels"
_CODE = "file "


def describe_inputs(recipe: Recipe, data: TrainingData) -> Digests:
    inputs = {}
    if not recipe.declared.READS_GLOSSES_ONLY:
        inputs[_TEXTS] = value_digest([split.texts for split in data.splits])
    for setting, files in _named_files(recipe).items():
        inputs[f"the contents of '{setting}'"] = value_digest(list(map(file_digest, files)))
    return inputs | describe_code(recipe)


def describe_code(recipe: Recipe) -> Digests:
    """A participant's code, and the files that it has opened so far."""
    if not isinstance(system := recipe.system, OwnSystem):
        return {}
    return {_CODE + name: _current(system.folder / name) for name in system.files()}


def changed_inputs(then: Mapping[str, str], now: Mapping[str, str], recipe: Recipe) -> list[str]:
    """A participant's files count only if they were read then."""
    names = [name for name in {**then, **now} if not name.startswith(_CODE)]
    return [name for name in names if then.get(name) != now.get(name)] + changed_code(then, recipe)


def changed_code(then: Mapping[str, str], recipe: Recipe, suffix: str = "") -> list[str]:
    if not isinstance(system := recipe.system, OwnSystem):
        return []
    return [
        name
        for name, digest in then.items()
        if name.startswith(_CODE)
        and name.endswith(suffix)
        and digest != _current(system.folder / name.removeprefix(_CODE))
    ]


def is_same_system(manifest: Manifest, recipe: Recipe) -> bool:
    """A participant's code is compared file by file, so a script added since is no matter."""
    by_file = manifest.inputs and manifest.system.startswith(SYSTEM)
    both_own = bool(by_file) and isinstance(recipe.system, OwnSystem)
    return both_own or manifest.system == recipe.system_name


def inputs_newer_than(file: Path, recipe: Recipe, data: TrainingData) -> list[str]:
    """For a model of format 1, which recorded no inputs: the times of the files have to tell."""
    paths = [path for files in _named_files(recipe).values() for path in files]
    if not recipe.declared.READS_GLOSSES_ONLY:
        paths += [Path(split.source) for split in data.splits]
    if isinstance(system := recipe.system, OwnSystem):
        paths += [system.folder / name for name in system.files()]
    trained = file.stat().st_mtime_ns
    return [
        f"{path.name} (newer than it)"
        for path in paths
        if not path.exists() or path.stat().st_mtime_ns > trained
    ]


def _named_files(recipe: Recipe) -> dict[str, list[Path]]:
    """A built-in system lists its settings that name files. Any of a participant's may."""
    values = asdict(recipe.settings)
    found = {}
    for name in values if isinstance(recipe.system, OwnSystem) else recipe.declared.FILES:
        paths = dict.fromkeys(values[name] if type(values[name]) is tuple else [values[name]])
        texts = (path for path in paths if isinstance(path, str) and path.strip("."))
        found[name] = [file for path in texts for file in _files(Path(path))]
    return {name: files for name, files in found.items() if files}


def _files(path: Path) -> Iterator[Path]:
    try:
        folder, file = path.is_dir(), path.is_file()
    except (OSError, ValueError):  # a setting that is no path at all
        return
    if folder:
        inside = (each for each in path.rglob("*") if not is_leftover(each.relative_to(path)))
        yield from sorted(filter(Path.is_file, inside))
    elif file:  # a gensim model keeps its matrices beside it
        beside = (each for each in path.parent.iterdir() if each.name.startswith(f"{path.name}."))
        yield from [path, *sorted(each for each in beside if each.suffix in (".npy", ".npz"))]


def _current(path: Path) -> str:
    """Of a file's contents, or of the names of a folder's files."""
    if path.is_dir():
        return value_digest(sorted(each.name for each in path.glob("[!.]*") if each.is_file()))
    return file_digest(path)[:12] if path.is_file() else ""
