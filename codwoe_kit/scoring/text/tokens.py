"""The tokens of NLTK 3.6.7's `word_tokenize`, which CODWOE's scorer uses. A re-implementation.

Its rules are the Penn Treebank's. They apply in a fixed order, and later ones see the spaces that
earlier ones put in.
"""

import re

from codwoe_kit.scoring.text.sentences import split_sentences

SIGNATURE = "tokens:nltk-3.6.7"

_APART = r" \g<0> "
_FUSED = "can not", "d 'ye", "gim me", "gon na", "got ta", "lem me", "more 'n"
_FUSED_WORD = re.compile("|".join([*(each.replace(" ", "") for each in _FUSED), "wanna"]))
_RULES = [
    (signs, re.compile(pattern), replacement)
    for signs, pattern, replacement in [
        # What a sentence must hold for the rule to matter, what it finds, and what it makes of it.
        ("«“‘„`", "[«“‘„]|`+", _APART),
        ('"', r'\A"', "``"),
        ("`", "``", _APART),
        ("\"'", r"""([ (\[{<])(?:"|'')""", r"\1 `` "),
        ("'", r"(?i)'(?![mtsdn])(?=\w\b)", "' "),
        (".", r"""(?<=[^.])\.([\])}>"'»”’ ]*+)\s*+$""", r" . \1 "),
        (":,", r"([:,])(\D)", r" \1 \2"),
        (":,", "[:,]$", _APART),
        (".;@#$%&?!", r"\.{2,}|[;@#$%&?!]", _APART),
        ("'", "([^'])' ", r"\1 ' "),
        ("*[](){}<>-»”’", r"[*\[\](){}<>»”’]|--", _APART),
        ("\"'", "''|\"", " '' "),
        ("'", r"([^' ])('[sSmMdD]?)(?: |\Z)", r"\1 \2 "),
        ("'", r"([^' ])('ll|'LL|'re|'RE|'ve|'VE|n't|N'T)(?: |\Z)", r"\1 \2 "),
    ]
]
_FUSED_RULES = [
    *(re.compile(r"(?i)\b({})({})\b".format(*each.split())) for each in _FUSED),
    re.compile(r"(?i)\b(wan)(na)(?!\S)"),
    *(re.compile(rf"(?i)(?:\A| )('t)({verb})\b") for verb in ("is", "was")),
]
_SIGNS = re.escape("".join(signs for signs, _, _ in _RULES))
_SIGN = re.compile(f"[{_SIGNS}]")
_ALREADY_SPACED = re.compile(rf"(?:[^{_SIGNS}]++|(?<= )(?:[,;:()](?= )|\.\Z)|-(?!-))*+")
_MAY_END_EARLY = re.compile(r"[.?!]\s*\S")


def tokenise(text: str) -> list[str]:
    if _ALREADY_SPACED.fullmatch(text) and not _FUSED_WORD.search(text.casefold()):
        return text.split()
    sentences = split_sentences(text) if _MAY_END_EARLY.search(text) else [text.rstrip()]
    return [token for sentence in sentences for token in _spaced(sentence).split()]


def _spaced(sentence: str) -> str:
    present = set(_SIGN.findall(sentence))
    if '"' in present:
        present.add("`")
    for signs, pattern, replacement in _RULES if present else ():
        if not present.isdisjoint(signs):
            sentence = pattern.sub(replacement, sentence)
    if "'" in sentence or _FUSED_WORD.search(sentence.casefold()):
        for pattern in _FUSED_RULES:
            sentence = pattern.sub(r" \1 \2 ", sentence)
    return sentence
