"""The reverse dictionary over HTTP: a page, and the API that it calls."""

import ipaddress
import socket
import threading
import webbrowser
from pathlib import Path

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.trustedhost import TrustedHostMiddleware
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.middleware.base import RequestResponseEndpoint

from codwoe_kit.errors import InputError, log, safe_excerpt
from codwoe_kit.lookup.index import LONGEST_QUERY, Index
from codwoe_kit.lookup.matches import Match

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
}
_LONGEST_REQUEST = 2**22
"""Far above any query's limit, so that a huge one gets that limit's own message."""


def make_app(index: Index, hosts: list[str]) -> FastAPI:
    app = FastAPI(title="Reverse dictionary", docs_url=None, redoc_url=None)
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=hosts)

    @app.middleware("http")
    async def secure(request: Request, answer: RequestResponseEndpoint) -> Response:
        response = await answer(request)
        response.headers.update(_HEADERS)
        return response

    @app.exception_handler(InputError)
    async def refuse(request: Request, error: InputError) -> Response:
        return JSONResponse({"error": str(error)}, 400)

    @app.exception_handler(RequestValidationError)
    async def misread(request: Request, error: RequestValidationError) -> Response:
        names = " and ".join(str(each["loc"][-1]) for each in error.errors())
        return JSONResponse({"error": f"{names} must be a whole number"}, 400)

    @app.get("/api/lookup")
    async def lookup(
        q: str = "",
        k: int = 10,
        pos: str = "",
        length: int = 0,
        starts: str = "",
        pattern: str = "",
    ) -> dict[str, list[Match]]:
        # Not in a worker: torch would start more threads for it, which slows each query by a third.
        found = index.search(q, k, pos=pos, length=length, starts=starts, pattern=pattern)
        return {"results": list(found)}

    @app.get("/api/about")
    async def about() -> dict[str, object]:
        return {
            "dictionary": index.dictionary,
            "language": index.language,
            "words": len(index.lexicon.words),
            "pos": index.parts_of_speech,
            "longest_query": LONGEST_QUERY,
        }

    app.mount("/", StaticFiles(directory=Path(__file__).with_name("page"), html=True))
    return app


def listen(host: str, port: int) -> socket.socket:
    """Before the index is opened, so that a port in use is refused at once."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        raise InputError(f"cannot listen on {safe_excerpt(host)}, port {port} ({error})") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def serve(index: Index, listener: socket.socket, *, show: bool) -> None:
    """On loopback it answers only to loopback's names, so that no web site can pose as it."""
    host, port = listener.getsockname()[:2]
    name = f"[{host}]" if ":" in host else host
    hosts = ["localhost", name] if ipaddress.ip_address(host).is_loopback else ["*"]
    config = uvicorn.Config(
        make_app(index, hosts),
        log_level="warning",
        http="h11",
        h11_max_incomplete_event_size=_LONGEST_REQUEST,
    )
    print(address := f"http://{name}:{port}/", flush=True)
    log.info(f"Serving {len(index.lexicon.words):,} words there; Ctrl+C stops.")
    if show:
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    uvicorn.Server(config).run([listener])
