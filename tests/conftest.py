import json
import shutil
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest
from hypothesis import settings

from codwoe_kit.cli import main
from tests.support import write_encoder, write_toy_task, write_word_task

settings.register_profile("kit", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("kit")


@dataclass
class Outcome:
    status: int
    out: str
    err: str


@pytest.fixture(autouse=True)
def _work_in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CODWOE_MOVERSCORE_MODEL", "none")  # no test downloads it


@pytest.fixture
def codwoe(capsys):
    """Runs the command in this process, which spares each test the import of torch."""

    def call(*args):
        capsys.readouterr()
        try:
            status = main([str(arg) for arg in args])
        except SystemExit as stop:
            status = stop.code
        return Outcome(status, *capsys.readouterr())

    return call


@pytest.fixture(scope="session")
def toy_task(tmp_path_factory):
    return write_toy_task(tmp_path_factory.mktemp("tasks") / "toy")


@pytest.fixture(scope="session")
def word_task(tmp_path_factory):
    return write_word_task(tmp_path_factory.mktemp("tasks") / "named")


@pytest.fixture(scope="session")
def encoders(tmp_path_factory):
    """Tiny real encoders of three architectures, which know the toy task's words."""
    folder = tmp_path_factory.mktemp("encoders")
    return [write_encoder(folder / kind, kind) for kind in ("bert", "distilbert", "xlm-roberta")]


@pytest.fixture
def server(monkeypatch):
    """A LibreTranslate stand-in on loopback, which turns each e into لفظ.

    `faults` maps a text to the statuses that its next requests get; 0 never answers.
    """
    monkeypatch.setattr("codwoe_kit.translation.services.PAUSES", (0, 0))
    monkeypatch.setenv("LIBRE_API_KEY", "s3cret")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    finished = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            word = parse_qs(urlsplit(self.path).query)["q"][0]
            status = (http.faults.get(word) or [200]).pop(0)
            if not status:
                finished.wait(20)
                return
            http.answered += [word] * (status == 200)
            self.send_response(status)
            self.end_headers()
            text = None if word in http.unknown else word.replace("e", "لفظ")
            self.wfile.write(json.dumps({"translatedText": text}).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as http:
        http.faults, http.answered, http.unknown = {}, [], {"e0"}
        http.url = f"http://127.0.0.1:{http.server_port}"
        http.args = ["--translator", "libre", "--translator-url", http.url]
        threading.Thread(target=http.serve_forever, args=[0.01]).start()
        yield http
        finished.set()
        http.shutdown()


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright  # not for `make gpu` to need

    program = next(
        filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
    )
    if not program:
        pytest.skip("no Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-quic"])


@pytest.fixture(scope="session")
def tiny_mover_model(tmp_path_factory):
    """Cased, as MoverScore's own model is."""
    import torch
    import transformers

    folder = tmp_path_factory.mktemp("encoders") / "tiny-mover"
    tokens = ["[PAD]", "[CLS]", "[SEP]", "[UNK]", "[MASK]", ".", "##s", "a", "kind", "of"]
    tokens += [f"w{n}" for n in range(20)]
    sizes = {"dim": 16, "n_layers": 1, "n_heads": 2, "hidden_dim": 16}
    torch.manual_seed(0)
    config = transformers.DistilBertConfig(vocab_size=len(tokens), **sizes)
    transformers.DistilBertModel(config).save_pretrained(folder)
    vocabulary = {token: number for number, token in enumerate(tokens)}
    transformers.BertTokenizer(vocab=vocabulary, do_lower_case=False).save_pretrained(folder)
    return folder
