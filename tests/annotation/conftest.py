from urllib.parse import urlsplit

import pytest
from live_page import NEWS

from spacy_semisrl import Record, annotate, write
from spacy_semisrl.commands import annotate as command

from support import records


class Serving:
    """Runs the server in this process, on some annotations. After `stop`, it has the same port."""

    def __init__(self, path):
        self._path, self._port, self._server = path, 0, None

    def __call__(self, *lines, text=NEWS, **options):
        if lines:
            write([r if isinstance(r, Record) else records(r)[0] for r in lines], self._path)
        options |= {"text": map(Record, text), "port": self._port, "browser": False, "wait": False}
        self._server = annotate(self._path, **options)
        self._port = urlsplit(self._server.url).port
        return self._server.url

    def stop(self):
        if self._server:
            self._server.close()
        self._server = None


@pytest.fixture
def serve(tmp_path, base, monkeypatch):
    monkeypatch.setattr(command, "load", lambda _: base)
    yield (serving := Serving(tmp_path / "seeds.jsonl"))
    serving.stop()
