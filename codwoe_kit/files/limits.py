"""The stated limits of what is read. docs/files.md lists them for users."""

from codwoe_kit.errors import InputError, safe_path

BYTES = 2 * 2**30
"""All the JSON files of one upload, after unpacking."""

ITEM_BYTES = 2**20
ITEMS = 1_000_000
NUMBERS = 80_000_000
"""Vector components and ranked words in all the files of one upload."""

RANKED = 1_000
"""The words that one item may rank."""
WORD_LENGTH = 500
ANSWER_LENGTH = 4_000
"""Characters in one text that an upload answers with."""

LINE = 1_000_000
"""Characters in one line of a table, a word list or word vectors."""

KEYS = 1_000
NESTING = 32
FILES = 10_000
"""Files and folders of any kind in one folder or zip."""

MAGNITUDE = 10_000


def exceeded(name: object, limit: int, things: str) -> InputError:
    return InputError(f"{safe_path(name)}: holds more than the limit of {limit:,} {things}")
