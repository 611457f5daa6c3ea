"""Serve a reverse dictionary as a web page and an API."""

import argparse

from codwoe_kit.cli import options
from codwoe_kit.cli.parsing import Options, whole_number


def configure(add: Options) -> None:
    add.path("--index", required=True)
    add.text("--port", "0 is any free one", type=whole_number(0), default=8000)
    add.text("--host", "the default is this machine only: it has no passwords", default="127.0.0.1")
    add.switch("--open", "also show the page in a browser")
    options.add_device(add)


def execute(args: argparse.Namespace) -> None:
    from codwoe_kit.lookup.index import Index
    from codwoe_kit.lookup.server import listen, serve

    with listen(args.host, args.port) as listener:
        serve(Index(args.index, args.device), listener, show=args.open)
