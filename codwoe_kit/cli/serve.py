"""Serve a reverse dictionary as a web page and an API."""

import argparse

from codwoe_kit.cli import options


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--index", type=options.path, required=True)
    add("--port", type=options.whole_number(0), default=8000, help="(default: 8000; 0 is any free)")
    add("--host", default="127.0.0.1", help="(default: this machine only; it has no passwords)")
    add("--open", action="store_true", help="also show the page in a browser")
    options.add_device(parser)


def execute(args: argparse.Namespace) -> None:
    from codwoe_kit.lookup.index import Index
    from codwoe_kit.lookup.server import listen, serve

    with listen(args.host, args.port) as listener:
        serve(Index(args.index, args.device), listener, show=args.open)
