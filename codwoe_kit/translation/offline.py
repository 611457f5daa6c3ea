"""Translations that send nothing out: a ready table, or a local sequence-to-sequence model."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from codwoe_kit.arabic.word_keys import word_key
from codwoe_kit.errors import InputError
from codwoe_kit.files.spreadsheets import REPEATED_HEADER, read_rows
from codwoe_kit.translation.cache import Translator

_BATCH = 32
_MAX_TOKENS = 128


def read_translations(path: Path, texts: Iterable[str]) -> dict[str, str]:
    """From a table with the columns `text` and `translation`. Letter case decides only ties."""
    exact: dict[str, str] = {}
    for row in read_rows(path, ("text", "translation")):
        if row.problem not in ("", REPEATED_HEADER):
            raise InputError(f"{path}: {row.place}: {row.problem}")
        if translation := row.cells["translation"].strip():
            exact.setdefault(" ".join(row.cells["text"].split()), translation)
    if not any(exact):
        raise InputError(f"{path}: holds no translations")
    loose = {word_key(text): translation for text, translation in reversed(exact.items())}
    return {text: exact.get(text) or loose.get(word_key(text), "") for text in texts}


def local_model(name: str, device: str = "auto") -> Translator:
    """A model made for the language pair, such as Helsinki-NLP/opus-mt-en-ar."""

    def translate(texts: Sequence[str]) -> Iterator[str]:
        from codwoe_kit.training.pretrained import load_pretrained

        tokenizer, model = load_pretrained(name, device, "AutoModelForSeq2SeqLM")
        for start in range(0, len(texts), _BATCH):
            batch = list(texts[start : start + _BATCH])
            inputs = tokenizer(
                batch, padding=True, truncation=True, max_length=_MAX_TOKENS, return_tensors="pt"
            ).to(model.device)
            output = model.generate(
                input_ids=inputs["input_ids"],
                attention_mask=inputs["attention_mask"],
                max_new_tokens=_MAX_TOKENS,
                do_sample=False,
            )
            yield from tokenizer.batch_decode(output, skip_special_tokens=True)

    return Translator(f"model:{name}", translate)
