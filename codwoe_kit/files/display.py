"""How objects look in a notebook, which shows what their `_repr_html_` returns."""

from collections.abc import Mapping, Sequence
from html import escape


def html_table(rows: Sequence[Mapping[str, object]], caption: str = "") -> str:
    """Notebooks take $...$ for mathematics, except inside these classes."""
    names = list(dict.fromkeys(name for row in rows for name in row))
    lines = ["".join(f"<th>{escape(name)}</th>" for name in names)]
    for row in rows:
        texts = (escape(str(row.get(name, ""))) for name in names)
        lines.append("".join(f'<td dir="auto">{text}</td>' for text in texts))
    table = "".join(f"<tr>{line}</tr>" for line in lines)
    below = f"<p>{escape(caption)}</p>" if caption else ""
    return f'<div class="tex2jax_ignore mathjax_ignore"><table>{table}</table>{below}</div>'
