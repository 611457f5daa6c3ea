"""Names the command that installs a missing package."""

import json
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, distribution
from shlex import quote

EXTRAS = {
    "train": ("accelerate", "torch", "tqdm"),
    "build": (
        *("arramooz-pysqlite", "defusedxml", "gensim", "langcodes", "python_calamine"),
        *("simplemma", "tomli_w", "xlsxwriter"),
    ),
    "encoders": ("sentence_transformers", "sklearn", "transformers"),
    "lookup": ("fastapi", "uvicorn", "wordfreq"),
    "camel": ("camel_tools",),
    "farasa": ("farasa",),
    "translate": ("deep_translator",),
}
"""The extra that brings each optional package."""


def how_to_install(package: str) -> str:
    """From where the kit itself came. Empty for a package that no extra brings."""
    extra = next((extra for extra, names in EXTRAS.items() if package in names), None)
    if not extra:
        return ""
    if source := _wheel_or_repository():
        return f"this needs {package}; run: pip install {quote(f'codwoe-kit[{extra}] @ {source}')}"
    return f"this needs {package}; in the kit's folder, run: pip install '.[{extra}]'"


def _wheel_or_repository() -> str:
    """As pip recorded it (PEP 610)."""
    origin = {}
    with suppress(PackageNotFoundError):
        origin = json.loads(distribution("codwoe-kit").read_text("direct_url.json") or "{}")
    if vcs := origin.get("vcs_info"):
        url = origin["url"].replace("file:///", "file://localhost/")  # pip 23 wants a host here
        return f"{vcs['vcs']}+{url}@{vcs['commit_id']}"
    return str(origin["url"]) if "archive_info" in origin else ""
