"""The server of `semisrl annotate` without a browser: who may talk to it, and its file."""

import json
import socket
import stat
import webbrowser
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_semisrl import Record, SemisrlError, annotate, read, write
from spacy_semisrl.annotation import pool
from spacy_semisrl.annotation.store import AnnotationFile, RecordChange, essence_of, id_of
from spacy_semisrl.commands import annotate as command
from spacy_semisrl.formats import jsonl

from browsers import eventually
from support import on_tree, records, run

TEXT = ["We bought a boat.", "They buy and sell.", "The government gave up.", "We went (c++)."]
TEXT += ["Al took the firm over.", "It is over and out."]
SYNC = {"version": None, "changes": []}


@pytest.fixture(scope="module")
def server(tmp_path_factory, base):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(command, "load", lambda _: base)
        path = tmp_path_factory.mktemp("live") / "seeds.jsonl"
        with annotate(path, text=map(Record, TEXT), port=0, browser=False, wait=False) as server:
            server.path = path
            yield server


def ask(server, path, body=None, **headers):
    """Return the status and the content of an answer. A header of None is left out."""
    url = urlsplit(server.url)
    headers = {"Authorization": f"Bearer {url.query.removeprefix('token=')}"} | headers
    connection = HTTPConnection(url.hostname, url.port)
    sent = {name: value for name, value in headers.items() if value is not None}
    connection.request("GET" if body is None else "POST", path, body and json.dumps(body), sent)
    with connection.getresponse() as response:
        return response.status, response.read().decode()


def change(line, old=None, **fields):
    (record,) = records(line)
    as_json = json.dumps(jsonl.to_json(record))
    return RecordChange(id=id_of(record.text), line=as_json, expected=[essence_of(old)], **fields)


@pytest.mark.parametrize("tab", ["chromium"], indirect=True)
def test_the_browser_gets_a_private_file_and_not_the_token(tmp_path, base, monkeypatch, tab):
    monkeypatch.setattr(command, "load", lambda _: base)
    monkeypatch.setattr(webbrowser, "open", (arguments := []).append)
    with annotate(tmp_path / "a.jsonl", text=map(Record, TEXT), port=0, wait=False) as server:
        (argument,) = arguments
        file = Path(unquote(urlsplit(argument).path))
        assert server.url.partition("token=")[2] not in argument
        assert stat.S_IMODE(file.stat().st_mode) == 0o600
        tab.goto(argument)
        tab.page.wait_for_url(server.url)
        eventually(lambda: "Begin with a search" in tab.ready().text("#empty"))
        tab.type("buy", "Enter")
        eventually(lambda: tab.text("#rows h2") == "2 new sentences with “buy”")
    assert not file.exists()


def test_a_teachers_record_waits_for_review_and_is_then_the_persons(tmp_path):
    (taught,) = records(line := "[We](Buyer) [bought](@Buy) a boat.")
    taught.details["teacher"] = "some model"
    write([taught], path := tmp_path / "a.jsonl")
    with closing(AnnotationFile(path)) as file:
        (shown,) = file.news(None)["records"]
        assert shown["frames"][0]["status"] == "open" and "teacher" not in shown["rest"]
        assert file.apply([change(line, taught)]) == {}
    assert read(path) == records(line)


def test_it_listens_on_loopback_only(server):
    assert server._server.socket.getsockname()[0] == urlsplit(server.url).hostname == "127.0.0.1"


@pytest.mark.parametrize(
    "headers",
    [
        {"Authorization": None},
        {"Authorization": "Bearer wrong"},
        {"Authorization": "Bearer é"},
        {"Host": "other.example"},
        {"Host": "127.0.0.1.other.example:80", "Origin": "http://127.0.0.1.other.example:80"},
        {"Origin": "http://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
)
def test_another_site_can_neither_read_nor_write(server, headers):
    body = SYNC | {"changes": [change("We [bought](@Buy) a boat.").model_dump()]}
    for path in ("sync", "search", "roles", "disputes", "pipeline"):
        assert ask(server, f"/api/{path}", body, **headers)[0] == 403
    assert not server.path.exists()
    assert ask(server, "/api/sync", SYNC, Origin=server.url.partition("/?")[0])[0] == 200


def test_the_page_needs_the_token_too(server):
    query = urlsplit(server.url).query
    assert [ask(server, path)[0] for path in ("/", "/?token=x", f"/?{query}")] == [403, 403, 200]
    assert ask(server, f"/?{query}", Host="other.example")[0] == 403


@pytest.mark.parametrize(
    ("path", "body", "cause"),
    [
        ("sync", {"version": None, "changes": 1}, "changes"),
        ("search", {"query": "x" * 501}, "500 characters"),
        ("roles", {"text": "Go.", "frame": "F", "target": [[0, 9]]}, "out of range"),
        ("pipeline", SYNC, "nothing to train on"),
    ],
)
def test_a_bad_request_gets_its_cause(server, path, body, cause):
    status, answer = ask(server, f"/api/{path}", body)
    assert status == 400 and cause in json.loads(answer)["error"]


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("buy", ["bought", "buy"]),
        ("GO", ["went"]),
        ("give up", ["gave up"]),
        ("bought", ["bought", "buy"]),
        ("sold", ["sell"]),
        ("take over", ["took over"]),
        ("took over.v", ["took over"]),
        ("buy out", []),
        ("boat.n, sell.v=Sale", ["boat", "sell"]),
        ("boat government", ["boat", "government"]),
        ("(c++)", ["(c++)"]),
        ("govern", []),
        (" , =.*", []),
    ],
)
def test_a_search_finds_whole_words_in_all_their_forms(server, query, words):
    guesses = json.loads(ask(server, "/api/search", {"query": query})[1])["guesses"]
    assert sorted(Record(g["text"]).words_at(g["frames"][0]["target"]) for g in guesses) == words


def test_text_that_brings_its_trees_needs_no_parser(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(pool, "MAX_SENTENCES", 1)
    text = [on_tree("Alfs aizgāja", "Alfs/Alfs/PROPN/1/nsubj aizgāja/aiziet/VERB/1/root")] * 2
    options = {"lemma": ["aiziet", "nākt"], "base": "blank:lv", "port": 0, "browser": False}
    with annotate(tmp_path / "seeds.jsonl", text=text, wait=False, **options) as server:
        (guess,) = eventually(lambda: json.loads(ask(server, "/api/sync", SYNC)[1])["queue"])
    assert guess["frames"][0]["target"] == [[5, 12]] and "tree" in guess["rest"]
    assert "Only the first 1 sentences" in caplog.text and "the text has: nākt" in caplog.text


def test_only_the_changed_line_changes(tmp_path):
    path = tmp_path / "seeds.jsonl"
    own = '{ "id": 9007199254740993,  "text": "Al left.", "frames": [{"target": "left"}] }\n\n'
    path.write_bytes(
        f'\ufeff{own}{{"text": "Bo left."}}\n{own.strip()}'.replace("\n", "\r\n").encode()
    )
    path.chmod(0o600)
    file = AnnotationFile(path)
    assert not file.apply([change("Bo [left](@Go).", Record("Bo left."))])
    assert path.read_text().startswith(own) and path.read_text().endswith(own[:-1])
    assert read(path)[1].frames[0].frame == "Go" and len(file.records()) == 3
    assert path.stat().st_mode & 0o777 == 0o600


@settings(max_examples=25)
@given(st.lists(st.tuples(st.sampled_from("AB"), st.sampled_from(["F", "G", None]), st.booleans())))
def test_the_file_holds_just_the_changes_that_were_not_refused(tmp_path_factory, steps):
    file, expected = AnnotationFile(tmp_path_factory.mktemp("steps") / "seeds.jsonl"), {}
    for text, frame, is_current in steps:
        (stale,) = records(f"[{text}](@Old)")
        old = file.records().get(id_of(text)) if is_current else stale
        sent = change(f"[{text}](@{frame})", old)
        refused = file.apply([sent if frame else sent.model_copy(update={"line": None})])
        assert bool(refused) == (not is_current and expected.get(text) != frame)
        expected[text] = expected.get(text) if refused else frame
        on_disk = read(file.path) if file.path.exists() else []
        assert {r.text: r.frames[0].frame for r in on_disk} == {
            t: f for t, f in expected.items() if f
        }
    file.close()


def test_one_process_at_a_time_has_the_file(tmp_path):
    file = AnnotationFile(tmp_path / "seeds.jsonl")
    (tmp_path / "link.jsonl").symlink_to(file.path)
    with pytest.raises(SemisrlError, match="has this file open"):
        AnnotationFile(tmp_path / "link.jsonl")
    file.close()
    AnnotationFile(file.path).close()


def test_a_file_that_an_editor_has_broken_is_not_written_over(tmp_path):
    file = AnnotationFile(tmp_path / "seeds.jsonl")
    file.path.write_text('{"text": "Half a li')
    with pytest.raises(SemisrlError, match=r"seeds\.jsonl:1"):
        file.apply([change("Bo [left](@Go).")])
    assert file.path.read_text() == '{"text": "Half a li'


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["news/raw.jsonl"], "among the inputs"),
        (["news/new.jsonl"], "would lie in the text"),
        (["new.jsonl", "-o", "news/model"], "would lie in the text"),
        (["new.jsonl", "-o", "."], "among the inputs"),
        (["new.jsonl", "-o", "old.roles"], "must be a folder"),
        (["new.jsonl", "-o", "other"], "is no spaCy pipeline"),
        (["old.roles"], "semisrl convert old.roles -o old.jsonl"),
        (["prodigy.jsonl"], "another tool's JSON Lines"),
        (["-"], "must be a .jsonl file"),
        (["bad.jsonl"], "bad.jsonl:1"),
        (["new.jsonl", "--port", "TAKEN"], "cannot be used"),
    ],
)
def test_mistakes_are_named_before_anything_is_served(tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "news").mkdir()
    write(records("[Al](Agent) [left](@Going)."), "prodigy.jsonl", format="prodigy")
    (tmp_path / "other" / "work").mkdir(parents=True)
    for name, content in (
        ("news/raw.jsonl", '{"text": "Go."}'),
        ("old.roles", ""),
        ("bad.jsonl", "{"),
    ):
        (tmp_path / name).write_text(content)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        arguments = [taken.getsockname()[1] if a == "TAKEN" else a for a in arguments]
        result = run("annotate", *arguments, "--text", "news", "--base", "blank:en", "--no-browser")
    assert result.exit_code == 1 and cause in result.stderr
