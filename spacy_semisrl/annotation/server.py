"""The web server of `semisrl annotate`, which only this machine's user can talk to."""

import json
import secrets
import socket
import time
import webbrowser
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile
from threading import Thread
from typing import Any

from flask import Flask, Response, abort, request
from pydantic import BaseModel, Field, ValidationError
from werkzeug.exceptions import HTTPException
from werkzeug.serving import WSGIRequestHandler, make_server

from ..corpus.cache import digest
from ..data.records import FrameAnnotation, Offsets, Record, check_record
from ..reports.review import live_page
from ..reports.review_records import drawn_parts
from ..util.errors import SemisrlError
from .session import Session
from .store import MAX_BYTES, RecordChange

# The format version of what the page keeps in the browser: the changes that are not saved yet
VERSION = 1

_LOOPBACK, _USUAL_PORT = "127.0.0.1", 8737
# A rename sends each record that it changes, with the version that it replaces.
_MAX_REQUEST_BYTES = 3 * MAX_BYTES
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_REDIRECT = """<!DOCTYPE html>
<meta charset="utf-8">
<meta http-equiv="refresh" content="0; url={url}">
<title>semisrl annotate</title>
<a href="{url}">Open the annotation page</a>
"""


class _SyncRequest(BaseModel):
    version: str | None = Field(max_length=100)
    changes: list[RecordChange]


class _SearchRequest(BaseModel):
    query: str = Field(max_length=500)


class _RolesRequest(BaseModel):
    text: str = Field(max_length=100_000)
    frame: str
    target: list[Offsets]


def create_app(session: Session, token: str) -> Flask:
    """Return the application: the page at /, and the requests of its script under /api."""
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = _MAX_REQUEST_BYTES

    @app.before_request
    def check_sender() -> None:
        # Another site can make its own name resolve to this machine, but cannot change the Host.
        host = request.headers.get("Host", "")
        if host.rsplit(":", 1)[0] not in (_LOOPBACK, "localhost"):
            abort(403, "This server answers only at 127.0.0.1 and localhost.")
        if request.headers.get("Origin", f"http://{host}") != f"http://{host}":
            abort(403, "This server answers only its own page.")
        # No cookie holds the token, since browsers send cookies to every port of a host.
        given = request.headers.get("Authorization", "").removeprefix("Bearer ")
        if request.endpoint == "page":
            given = request.args.get("token", "")
        if not secrets.compare_digest(given.encode(errors="replace"), token.encode()):
            abort(403, "Open the link that `semisrl annotate` printed. It changes with each start.")

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    @app.errorhandler(HTTPException)
    def explain(error: HTTPException) -> Response:
        if request.path.startswith("/api/"):
            return _as_json({"error": error.description}, error.code)
        return Response(error.description, error.code, mimetype="text/plain")

    @app.errorhandler(SemisrlError)
    @app.errorhandler(ValidationError)
    def refuse(error: ValueError) -> Response:
        return _as_json({"error": str(error)}, 400)

    @app.get("/")
    def page() -> bytes:
        path = session.file.path
        key = f"semisrl.live.v{VERSION}.{digest(str(path.resolve()))[:16]}"
        html = live_page(path.name, key, token, session.definitions, bool(session.student))
        return html.encode(errors="replace")

    @app.post("/api/sync")
    def synchronize() -> Response:
        # Pydantic's own parser refuses half a surrogate pair, which a user's key may hold.
        sent = _SyncRequest.model_validate(request.get_json(force=True))
        return _as_json(session.synchronize(sent.version, sent.changes))

    @app.post("/api/search")
    def search() -> Response:
        sent = _SearchRequest.model_validate_json(request.data)
        return _as_json(session.learner.search(sent.query))

    @app.post("/api/roles")
    def roles() -> Response:
        sent = _RolesRequest.model_validate_json(request.data)
        frame = FrameAnnotation(sent.frame, sent.target)
        record = check_record(Record(sent.text, [frame], origin="the sentence"))
        frame.roles = session.learner.roles_of(record)
        return _as_json({"roles": drawn_parts(frame)["roles"]})

    @app.post("/api/disputes")
    def disputes() -> Response:
        return _as_json({"disputes": session.disputes})

    @app.post("/api/pipeline")
    def pipeline() -> Response:
        session.save_pipeline()
        return _as_json(session.status())

    return app


def _as_json(data: object, status: int | None = 200) -> Response:
    return Response(json.dumps(data), status, mimetype="application/json")


class _QuietHandler(WSGIRequestHandler):
    """Logs no request: they come every second, and the page's has the token."""

    def log(self, *arguments: Any) -> None:
        pass


def listen(port: int | None) -> socket.socket:
    """Return a socket on loopback. With no port, it has the usual one if that is free."""
    if port is None:
        # On the same port as before, the tabs of an earlier run go on, with their unsaved changes.
        with suppress(OSError):
            return socket.create_server((_LOOPBACK, _USUAL_PORT))
    try:
        return socket.create_server((_LOOPBACK, port or 0))
    except (OSError, OverflowError) as error:
        raise SemisrlError(f"--port {port} cannot be used: {error}") from None


class AnnotationServer:
    """A running annotation page. As a context manager, it is closed at the end of the block.

    Attributes:
        url: The page's address, with the token that lets one in.
    """

    def __init__(self, session: Session, listener: socket.socket) -> None:
        token, port = secrets.token_urlsafe(24), listener.getsockname()[1]
        self.url = f"http://{_LOOPBACK}:{port}/?token={token}"
        self._session = session
        self._redirects: list[Path] = []
        self._server = make_server(
            _LOOPBACK,
            port,
            create_app(session, token),
            threaded=True,
            request_handler=_QuietHandler,
            fd=listener.fileno(),
        )
        self._thread = Thread(target=self._server.serve_forever, args=(0.1,), daemon=True)
        session.start()
        self._thread.start()

    def open_in_browser(self) -> None:
        """Open the page in the user's browser, by way of a file that only this user can read.

        Every user of the machine can read a browser's command line, so the token is not put there.
        """
        with NamedTemporaryFile("w", prefix="semisrl-", suffix=".html", delete=False) as file:
            self._redirects.append(Path(file.name))
            file.write(_REDIRECT.format(url=self.url))
        webbrowser.open(Path(file.name).as_uri())

    def wait(self) -> None:
        """Serve until Ctrl+C is pressed, and then close."""
        with self, suppress(KeyboardInterrupt):
            while self._thread.is_alive():
                time.sleep(0.5)  # Unlike a join, this can be interrupted on Windows.

    def close(self) -> None:
        """Stop serving, and wait for the background work to end. All decisions are on the disk."""
        for path in self._redirects:
            path.unlink(missing_ok=True)
        self._server.shutdown()
        self._thread.join()
        self._session.close()

    def __enter__(self) -> "AnnotationServer":
        return self

    def __exit__(self, *error: object) -> None:
        self.close()
