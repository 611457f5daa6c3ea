"""A small dictionary in two languages, and tiny real models that know its words."""

import re
from pathlib import Path

from tests.support import write

MARKUP = "<img src=x onerror=alert(1)>"
SENSES = [
    ("dog", "n", "furry pet that barks"),
    ("dog", "v", "follow someone closely"),
    ("Dog", "n", "bright star"),
    ("cat", "n", "furry pet that purrs"),
    ("chase", "v", "run after someone"),
    ("ice cream", "n", "cold sweet food"),
    ("[x]", "adj", "ticked box"),
    (MARKUP, "n", "<script>alert(2)</script> markup"),
    ("أَسَدٌ", "n", "حيوان مفترس قوي"),
    ("كِتَابٌ", "n", "صَفَحَاتٌ مَجْمُوعَةٌ لِلْقِرَاءَةِ"),
    *((f"filler{n}", "n", f"number {n}") for n in range(40)),
]


def write_dictionary(folder):
    lines = ["word\tpos\tgloss", *map("\t".join, SENSES)]
    return write(Path(folder, "dictionary.tsv"), "\n".join(lines))


def write_reader(folder, favourite=""):
    """A masked model, which serves as an encoder too. It fills every mask with `favourite`."""
    import torch
    import transformers

    text = " ".join(map(" ".join, SENSES)).lower()
    found = re.findall(r"\w+", re.sub("[\u064b-\u0652]", "", text))
    tokens = list(dict.fromkeys(["[PAD]", "[CLS]", "[SEP]", "[UNK]", "[MASK]", *found]))
    sizes = {"hidden_size": 128, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = transformers.BertConfig(vocab_size=len(tokens), intermediate_size=8, **sizes)
    torch.manual_seed(0)
    model = transformers.BertForMaskedLM(config)
    with torch.no_grad():
        model.bert.embeddings.position_embeddings.weight.zero_()
        model.bert.embeddings.token_type_embeddings.weight.zero_()
        model.bert.embeddings.word_embeddings.weight[:5] = 0
        if favourite:
            model.get_output_embeddings().bias[tokens.index(favourite)] = 30
    model.save_pretrained(folder)
    vocabulary = {token: number for number, token in enumerate(tokens)}
    transformers.BertTokenizer(vocab=vocabulary).save_pretrained(folder)
    return folder


def write_index(folder, language="en"):
    from codwoe_kit.cli import main

    given = ["--dictionary", write_dictionary(folder), "--encoder", write_reader(folder / "reader")]
    given += ["--lang", language, "--masked-model", "none", "--out", folder / "index"]
    assert main(["index", *map(str, given), "--device", "cpu"]) == 0
    return folder / "index"
