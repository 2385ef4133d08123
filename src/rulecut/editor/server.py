"""The page's server. It answers only its own page, on this machine, with the printed token."""

import secrets
import socket
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PureWindowsPath
from threading import Thread
from typing import Any

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware
from starlette.requests import Request
from starlette.responses import (
    FileResponse,
    HTMLResponse,
    JSONResponse,
    PlainTextResponse,
    Response,
)
from starlette.routing import Route

from rulecut.core.errors import RulecutError
from rulecut.editor import opening, views
from rulecut.editor.session import Session
from rulecut.editor.steps import STEPS

_LOOPBACK = "127.0.0.1"
_PATIENCE = 0.6
"""The seconds for which a step's answer waits, before the page shows progress."""
_HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}
_POLICY = (
    "default-src 'none'; script-src 'nonce-{}'; style-src 'unsafe-inline'; img-src data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'"
)


@contextmanager
def serving(session: Session, port: int = 0) -> Iterator[str]:
    """Yield the page's address. Port 0 is any that is free."""
    try:
        listening = socket.create_server((_LOOPBACK, port))
    except (OSError, OverflowError) as error:
        raise RulecutError(f"Port {port} cannot be used ({error}). Choose another.") from None
    port, token = listening.getsockname()[1], secrets.token_urlsafe(24)
    app = _app(session, token, {f"{name}:{port}" for name in (_LOOPBACK, "localhost")})
    quiet: dict[str, Any] = {"log_config": None, "access_log": False, "lifespan": "off"}
    server = uvicorn.Server(uvicorn.Config(app, timeout_graceful_shutdown=2, ws="none", **quiet))
    # In a thread, since a notebook's own thread already runs an event loop.
    thread = Thread(target=server.run, args=([listening],), daemon=True)
    with listening:
        thread.start()
        try:
            yield f"http://{_LOOPBACK}:{port}/?token={token}"
        finally:
            server.should_exit = True
            thread.join()


def _app(session: Session, token: str, hosts: set[str]) -> Starlette:
    async def guard(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
        host, given = request.headers.get("host"), request.query_params.get("token", "")
        if host not in hosts or request.headers.get("origin") not in (None, f"http://{host}"):
            return PlainTextResponse("rulecut answers only its own page.", 403)
        if not secrets.compare_digest(given.encode(), token.encode()):
            return PlainTextResponse("Open the whole address that `rulecut open` printed.", 403)
        response = await answer(request)
        response.headers.update(_HEADERS)
        return response

    def page(request: Request) -> Response:
        nonce = secrets.token_urlsafe(16)
        policy = {"Content-Security-Policy": _POLICY.format(nonce)}
        return HTMLResponse(views.page(nonce), headers=policy)

    def view(request: Request) -> Response:
        session.watch()
        if request.query_params.get("stamp") == str(session.stamp) and not session.work:
            return Response(status_code=204)
        return JSONResponse(views.view(session, request.query_params, token))

    async def do(request: Request) -> Response:
        try:
            await run_in_threadpool(_do, session, **await request.json())
        except (TypeError, ValueError, KeyError):
            return PlainTextResponse("That is no step.", 400)
        return Response(status_code=204)

    async def upload(request: Request) -> Response:
        name = PureWindowsPath(request.query_params.get("name", "")).name.lstrip(".")
        if not name or not name.isprintable():
            return PlainTextResponse("That is no file's name.", 400)
        with (file := session.scratch() / name).open("wb") as copy:
            async for part in request.stream():
                copy.write(part)
        if request.path_params["use"] == "new-rows" and session.steps:
            session.check(file)
        else:
            session.open(partial(opening.from_upload, file, session.out))
        return Response(status_code=204)

    def download(request: Request) -> Response:
        if not (path := _file(session, request.path_params["name"])):
            return PlainTextResponse(f"That file is not there. {session.message}", 404)
        if path.suffix == ".html":
            return FileResponse(path)
        own = path.name if path.parent.name != "export" else f"{session.step.run.name}-{path.name}"
        return FileResponse(path, filename=own)

    routes = [
        Route("/", page),
        Route("/view", view),
        Route("/do", do, methods=["POST"]),
        Route("/upload/{use}", upload, methods=["POST"]),
        Route("/files/{name}", download),
    ]
    return Starlette(routes=routes, middleware=[Middleware(BaseHTTPMiddleware, dispatch=guard)])


def _do(session: Session, do: str, version: int = -1, **arguments: Any) -> None:
    if do == "cancel":
        session.cancel()
    elif do == "finish":
        session.cancel()
        session.complete()
        session.over.set()
    elif do == "resume":
        path = {each.name: each for each in opening.earlier(session.out)}[arguments["folder"]]
        if not session.steps:  # Another tab may have opened something meanwhile.
            session.open(partial(opening.from_folder, path, None))
    elif do == "go":
        session.go_to(version, int(arguments["position"]))
    else:
        session.take(version, STEPS[do].__name__, arguments)
    session.wait(_PATIENCE)


def _file(session: Session, name: str) -> Path | None:
    """Only files that rulecut made of the segments shown have a name here."""
    if not (session.steps and session.folder):
        return None
    if session.checked and session.checked[0] is session.step and name in ("new-labels", "drift"):
        return session.checked[1].page if name == "drift" else session.checked[1].labels
    if name not in views.DOWNLOADS:
        return None
    layout = session.folder.layout
    export = layout.dataset(session.step.run.name, "export")
    path = layout.top("report") if name == "report.html" else export / name
    return path if session.complete(again=not path.is_file()) else None
