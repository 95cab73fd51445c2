import logging

import pytest
from chat_server import DEFINITIONS, OTHERS, TRADES

from spacy_semisrl import teach


@pytest.fixture
def folder(tmp_path, monkeypatch, caplog):
    """The working folder, with trade.toml and a raw.txt of 9 trades and 7 other sentences."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    caplog.set_level(logging.INFO, "spacy_semisrl")
    (tmp_path / "trade.toml").write_text(DEFINITIONS)
    (tmp_path / "raw.txt").write_text(" ".join(TRADES[:9] + OTHERS[:7]))
    return tmp_path


@pytest.fixture
def taught(folder, base):
    """Calls `teach` on the folder's files, with a server if one is given."""

    def call(server=None, **options):
        if server:
            options = {"url": server.url, "model": "stand-in"} | options
        return teach("trade.toml", "out.jsonl", **{"text": "raw.txt", "base": base} | options)

    return call
