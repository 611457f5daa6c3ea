"""Names the command that installs a missing package."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from shlex import quote

from codwoe_kit.errors import InputError

EXTRAS = {
    "train": ("accelerate", "torch", "tqdm"),
    "build": (
        *("arramooz-pysqlite", "defusedxml", "gensim", "langcodes", "python_calamine"),
        *("simplemma", "tomli_w", "xlsxwriter"),
    ),
    "encoders": ("sentence_transformers", "sklearn", "transformers"),
    "moverscore": ("ot",),
    "lookup": ("fastapi", "uvicorn", "wordfreq"),
    "camel": ("camel_tools",),
    "farasa": ("farasa",),
    "translate": ("deep_translator",),
    "notebook": ("pandas",),
}
"""The extra that brings each optional package."""


@contextmanager
def naming_missing_extra(extra: str = "") -> Iterator[None]:
    """Refuse with the pip command. `extra` is one that brings all that the block needs."""
    try:
        yield
    except ModuleNotFoundError as error:
        package = (error.name or "").partition(".")[0]
        if not (least := next((each for each in EXTRAS if package in EXTRAS[each]), None)):
            raise
        raise InputError(_how_to_install(package, extra or least)) from None


def _how_to_install(package: str, extra: str) -> str:
    """From where the kit itself came."""
    package = f"the {extra} extra" if package == "ot" else package
    if source := _wheel_or_repository():
        return f"this needs {package}; run: pip install {quote(f'codwoe-kit[{extra}] @ {source}')}"
    return f"this needs {package}; in the kit's folder, run: pip install '.[{extra}]'"


def _wheel_or_repository() -> str:
    """As pip recorded it (PEP 610)."""
    from importlib.metadata import PackageNotFoundError, distribution  # slow to import

    origin = {}
    with suppress(PackageNotFoundError):
        origin = json.loads(distribution("codwoe-kit").read_text("direct_url.json") or "{}")
    if vcs := origin.get("vcs_info"):
        url = origin["url"].replace("file:///", "file://localhost/")  # pip 23 wants a host here
        return f"{vcs['vcs']}+{url}@{vcs['commit_id']}"
    return str(origin["url"]) if "archive_info" in origin else ""
