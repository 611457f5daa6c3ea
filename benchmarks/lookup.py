"""Builds the English index, and measures its accuracy and its speed through the server."""

import argparse
import json
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from statistics import median, quantiles
from urllib.parse import urlencode, urlsplit

from benchmarks.measuring import CODWOE, output, print_table, seconds
from benchmarks.systems import WORDNET, call
from codwoe_kit.files.output.atomic import write_text
from codwoe_kit.files.spreadsheets.word_lists import read_word_list
from codwoe_kit.lookup.evaluating import read_descriptions

HILL_SETS = ("descriptions_dev.tsv", "seen.tsv", "unseen.tsv")
MODEL_WRITTEN = Path(__file__).with_name("descriptions.tsv")
"""Everyday descriptions of words drawn at random from Hill's list, written by a language model."""
INDEXES = Path("runs/lookup")
CLIENTS = 20


def hill_words(hill: Path) -> Path:
    """Hill's list, with the answers of the seen and unseen sets that it lacks."""
    words = read_word_list(hill / "words.txt.gz")
    words += [word for name in HILL_SETS for word, _ in read_descriptions(hill / name)]
    write_text(INDEXES / "words.txt", "\n".join(dict.fromkeys(words)))
    return INDEXES / "words.txt"


def build(name: str, words: Path) -> Path:
    if not (index := INDEXES / name).exists():
        given = "--dictionary", WORDNET, "--lang", "en", "--words", words
        print(f"{index}: built in {call([CODWOE, 'index', *given, '--out', index]):.0f} s")
    return index


def accuracy(index: Path, descriptions: Path) -> dict[str, str]:
    command = CODWOE, "lookup", "--index", index, "--evaluate", descriptions, "--json"
    scores = json.loads(output(command))["scores"]
    return {"index": index.name, "on": descriptions.name} | {
        k: f"{v:.3g}" for k, v in scores.items()
    }


def milliseconds(address: str, count: int, description: str) -> float:
    started = time.perf_counter()
    with closing(HTTPConnection(urlsplit(address).netloc)) as connection:
        connection.request("GET", "/api/lookup?" + urlencode({"q": description, "k": count}))
        if len(json.load(connection.getresponse())["results"]) != count:
            raise SystemExit(f"too few results for '{description}'")
    return 1000 * (time.perf_counter() - started)


def speed(index: Path, descriptions: list[str]) -> list[dict[str, str]]:
    """The server has met none of the descriptions when they are first timed."""
    command = CODWOE, "serve", "--index", index, "--port", "0"
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            address, times = server.stdout.readline().strip(), {}
            for clients, count in ((1, 100), (1, 1000), (CLIENTS, 100)):
                with ThreadPoolExecutor(clients) as pool:
                    asked = pool.map(partial(milliseconds, address, count), descriptions)
                    times[f"{clients} at once, k={count}"] = list(asked)
        finally:
            server.terminate()
    return [
        {
            "clients": name,
            "median, ms": f"{median(t):.0f}",
            "95%, ms": f"{quantiles(t, n=20)[-1]:.0f}",
        }
        for name, t in times.items()
    ]


def main() -> None:
    parser = argparse.ArgumentParser(prog="make benchmark-lookup", description=__doc__)
    parser.add_argument("sources", type=Path, help="holds the folder hill")
    hill = parser.parse_args().sources / "hill"
    human, *definitions = (hill / name for name in HILL_SETS)
    listed = build("listed", hill / "words.txt.gz")
    print_table(speed(listed, [description for _, description in read_descriptions(human)]))
    print(f"\ncodwoe lookup, cold: {seconds([CODWOE, 'lookup', 'a pet', '--index', listed]):.1f} s")
    rows = [accuracy(listed, each) for each in (human, MODEL_WRITTEN)]
    extended = build("extended", hill_words(hill))
    print_table(rows + [accuracy(extended, each) for each in definitions])


if __name__ == "__main__":
    main()
