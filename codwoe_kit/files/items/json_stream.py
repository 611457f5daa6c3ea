"""Streams the items of a JSON list or a JSON Lines file, one at a time.

A flat item goes through simdjson, which hands over its vectors as raw doubles. Any other
item goes through the standard parser, which accepts NaN and can say where the text breaks.
"""

import codecs
import json
import re
from collections.abc import Generator, Iterator
from typing import IO, Any

from codwoe_kit.errors import InputError
from codwoe_kit.files import limits
from codwoe_kit.files.archives import too_large
from codwoe_kit.files.sources import Source
from codwoe_kit.files.text import encoding_of

try:
    import simdjson
except ImportError:  # a platform's image has only numpy
    simdjson = None  # type: ignore[assignment]

RECORDS = 'from pandas, write it with to_json(orient="records")'

_CHUNK = 2**17
_SPACE = re.compile(rb"[ \t\r\n]*")
_DECODER = json.JSONDecoder()
_CUT_TOKEN = len("-Infinity")
"""An error this near the end of the text may only mean that the text was cut there."""
_HINTS = {
    "`": "remove the Markdown fence",
    "'": "text needs double quotes, as json.dump writes it",
    **dict.fromkeys("/#", "JSON has no comments"),
    **dict.fromkeys("]}", "is there a comma too many before it?"),
}


def read_items(source: Source) -> Generator[Any, None, None]:
    """Each top-level item. A list of numbers may come as a `memoryview` of doubles."""
    with source.open() as stream:
        encoding = encoding_of(stream, source.name, "JSON")
        utf8: Any = stream
        if not encoding.startswith("utf-8"):
            utf8 = codecs.EncodedFile(stream, "utf-8", encoding, "replace")
        yield from _Reader(source, utf8).items()


class _Reader:
    def __init__(self, source: Source, stream: IO[bytes]) -> None:
        self.name = source.name
        self.limited = source.upload
        self.stream = stream
        self.parser = simdjson.Parser() if simdjson else None
        self.text = stream.read(_CHUNK)
        self.start = len(codecs.BOM_UTF8) * self.text.startswith(codecs.BOM_UTF8)
        self.at = self.start
        self.passed = 0  # bytes of the file before `text`

    def items(self) -> Iterator[Any]:
        first = self.peek()
        if first == b"[":
            yield from self.listed()
        elif first == b"{":
            while self.peek():
                yield self.item()
        elif not first:
            raise InputError(f"{self.name}: the file is empty")
        else:
            self.any_value()
            raise self.broken("expected a list of items")

    def listed(self) -> Iterator[Any]:
        self.at += 1
        if self.peek() != b"]":
            yield self.item()
            while self.peek() == b",":
                self.at += 1
                self.peek()
                yield self.item()
        if (last := self.peek()) != b"]":
            raise self.broken("expected ',' or ']'" if last else "the file is cut short")
        self.at += 1
        if self.peek():
            raise self.broken("more text after the end of the list")

    def peek(self) -> bytes:
        """The next byte that is not white space, or nothing at the end of the file."""
        while True:
            self.at = _SPACE.match(self.text, self.at).end()  # type: ignore[union-attr]
            if self.at < len(self.text) or not self.read_more():
                return self.text[self.at : self.at + 1]

    def read_more(self) -> bool:
        chunk = self.stream.read(_CHUNK)
        self.passed += self.at
        if self.limited and self.passed > limits.BYTES:  # a pipe has no size to check first
            raise too_large(self.name)
        self.text, self.at = self.text[self.at :] + chunk, 0
        return bool(chunk)

    def item(self) -> Any:
        while not (end := self.text.find(b"}", self.at, self.at + limits.ITEM_BYTES) + 1):
            if len(self.text) - self.at > limits.ITEM_BYTES or not self.read_more():
                return self.any_value()
        item = self.flat_item(self.text[self.at : end])
        if item is None:
            return self.any_value(end - self.at)
        self.at = end
        return item

    def flat_item(self, text: bytes) -> dict[str, Any] | None:
        """The item, if `text` is one object of scalars and plain lists."""
        if self.parser is None:
            return None
        try:
            parsed: Any = self.parser.parse(text)
        except (ValueError, RuntimeError):
            return None
        if not isinstance(parsed, simdjson.Object):
            return None
        item: dict[str, Any] = {}
        brackets = 0
        for key in parsed:
            if "\0" in key:  # simdjson cannot look such a key up
                return None
            value: Any = parsed[key]
            if isinstance(value, simdjson.Array):
                brackets += 1
                if len(value) == 1 and isinstance(value[0], simdjson.Array):
                    value = value[0]
                    brackets += 1
                try:
                    value = memoryview(value.as_buffer(of_type="d")).cast("B").cast("d")
                except (TypeError, ValueError):
                    if any(isinstance(each, simdjson.Array) for each in value):
                        return None
                    value = value.as_list()
            elif isinstance(value, str):
                brackets += value.count("[")
            item[key] = value
        # as_buffer flattens nested lists without a word; a bracket too many gives them away.
        flat = len(item) == len(parsed) and _occurs(text, b"[", times=brackets)
        return item if flat else None

    def any_value(self, size: int = 2**10) -> Any:
        """Parse the value at the cursor from ever longer stretches of text."""
        while True:
            while len(self.text) - self.at <= size and self.read_more():
                pass
            whole = len(self.text) - self.at <= size
            try:
                text = codecs.utf_8_decode(self.text[self.at : self.at + size], None, whole)[0]
                value, end = _DECODER.raw_decode(text)
            except UnicodeDecodeError as error:
                raise self.broken("not UTF-8 text; save it as UTF-8", error.start) from None
            except json.JSONDecodeError as error:
                cut = error.msg.startswith("Unterminated") or len(text) - error.pos < _CUT_TOKEN
                if whole or not cut:
                    cause = error.msg.removesuffix(" at").removesuffix(" starting").lower()
                    if hint := _HINTS.get(text[error.pos : error.pos + 1]):
                        cause += f"; {hint}"
                    elif cut and not text.rstrip().endswith(("]", "}")):
                        cause += "; the file looks cut short"
                    raise self.broken(cause, len(text[: error.pos].encode())) from None
            except RecursionError:
                raise self.too_deep() from None
            except ValueError:
                raise self.broken("an item holds a number with thousands of digits") from None
            else:
                brackets = text.count("[", 0, end) + text.count("{", 0, end)
                if brackets > limits.NESTING and _depth(value) > limits.NESTING:
                    raise self.too_deep()
                self.at += len(text[:end].encode())
                return value
            if size == limits.ITEM_BYTES:
                raise self.refusal(
                    f"one item is larger than the limit of {size // 2**20} MiB; "
                    f"expected a list with one object for each id ({RECORDS})"
                )
            size = min(size * 4, limits.ITEM_BYTES)

    def place(self, position: int) -> str:
        """Reads the file again to count lines and characters, which sound files are spared."""
        if not self.stream.seekable():
            return f"byte {position + 1}"
        line = column = 1
        decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self.stream.seek(self.start)
        for start in range(self.start, position, _CHUNK):
            text = decoder.decode(self.stream.read(min(_CHUNK, position - start)))
            _, newline, rest = text.rpartition("\n")
            line += text.count("\n") if newline else 0
            column = len(rest) + (1 if newline else column)
        return f"line {line}, column {column}"

    def refusal(self, cause: str, offset: int = 0) -> InputError:
        return InputError(f"{self.name}: {self.place(self.passed + self.at + offset)}: {cause}")

    def broken(self, cause: str, offset: int = 0) -> InputError:
        return self.refusal(f"not valid JSON ({cause})", offset)

    def too_deep(self) -> InputError:
        return self.refusal(f"nesting is deeper than the limit of {limits.NESTING} levels")


def _occurs(text: bytes, mark: bytes, *, times: int) -> bool:
    """`text.count(mark) == times`, but hopping with `find` is many times faster."""
    at = -1
    for _ in range(times):
        if (at := text.find(mark, at + 1)) < 0:
            return False
    return text.find(mark, at + 1) < 0


def _depth(value: Any) -> int:
    depth, level = 0, [value]
    while level := [each for each in level if type(each) in (list, dict)]:
        depth += 1
        level = [x for each in level for x in (each.values() if type(each) is dict else each)]
    return depth
