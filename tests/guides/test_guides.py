"""Every example of the README and the guides, taken from the page itself."""

import gzip
import json
import re
from itertools import product
from pathlib import Path
from urllib.request import HTTPCookieProcessor, build_opener

import pytest
from chat_server import chat_server, completion, sentences_in

from spacy_semisrl import read, write
from spacy_semisrl.annotation.server import AnnotationServer

from guide import follow, shows
from propbank_release import write_propbank
from release import lines_of, write_full_text, write_release
from support import records, run

SERVER = "http://localhost:11434/v1"


def answers_to(sentences):
    """What the teacher says of sentences of examples/deals/raw.txt."""
    events = {}
    for record in read(Path(__file__).with_name("answers.roles")):
        is_planned = re.search(r"\bwill\b|(s|ed) to (buy|hire|raise|sell|sue)\b", record.text)
        events.setdefault(record.text, []).extend(
            {
                "frame": frame.frame,
                "target": record.words_at(frame.target),
                "status": "possible" if is_planned else "actual",
                "roles": [{"role": r.role, "text": record.words_at(r.spans)} for r in frame.roles],
            }
            for frame in record.frames
        )
    return [
        {"id": asked["id"], "events": [e for t in events if t in asked["text"] for e in events[t]]}
        for asked in sentences
    ]


@pytest.fixture
def teacher(monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    with chat_server(lambda request: completion(answers_to(request["sentences"]))) as server:
        yield server


@pytest.mark.slow
def test_readme(tmp_path, teacher):
    follow("README.md", tmp_path, replace={SERVER: teacher.url})
    assert {request["model"] for request in teacher.requests} == {"qwen3:32b"}
    # `make demo` is said to print the table that the taught pipeline prints.
    wire = tmp_path / "examples" / "deals" / "wire.txt"
    demo, taught = (
        run("label", tmp_path / name, wire, "--to", "readable-table").stdout
        for name in ("training/deals", "deals")
    )
    assert demo == taught != ""


@pytest.mark.slow
def test_events_with_a_teacher(tmp_path, teacher):
    def paste_into_a_chat_window():
        answers = answers_to(sentences_in(Path("prompts.txt").read_text("utf-8")))
        Path("answers.txt").write_text(json.dumps({"answers": answers}), "utf-8")

    by_hand = {"prompts.txt": paste_into_a_chat_window}
    follow("docs/teach.md", tmp_path, replace={SERVER: teacher.url}, after=by_hand)
    assert any(record.frames for record in read(tmp_path / "pasted.jsonl"))


@pytest.mark.slow
def test_events_with_no_teacher(tmp_path, monkeypatch):
    def look_and_stop(server):
        with server, build_opener(HTTPCookieProcessor()).open(server.url) as response:
            statuses.append(response.status)

    # The page would be served until Ctrl+C. tests/annotation works on it in a browser.
    statuses = []
    monkeypatch.setattr(AnnotationServer, "wait", look_and_stop)
    quietly = {"semisrl annotate ": "semisrl annotate --no-browser --port 0 "}
    follow("docs/tutorial.md", tmp_path, replace=quietly)
    assert statuses == [200]


@pytest.mark.slow
def test_ready_pipelines(tmp_path):
    """The small releases have the real ones' names for what the guide shows."""
    write_propbank(tmp_path / "assets" / "propbank", (100, 10, 10))
    buying = [s.replace("@Buying", "@Commerce_buy") for s in lines_of("Buying", "bought", 40)]
    people, clothes = ["Ann", "He", "The clerk", "My aunt"], ["coat", "hat", "suit"]
    wearing = [f"{who} wore a [{thing}](@Clothing)." for who, thing in product(people, clothes)]
    frames = {
        "Commerce_buy": (["Buyer", "Goods", "Seller", "Time"], ["buy.v"]),
        "Clothing": (["Garment"], [f"{thing}.n" for thing in clothes]),
        "Trial": (["Defendant"], ["suit.n"]),
    }
    release = write_release(tmp_path / "framenet_v17", {"buy.v": buying[:10]}, frames)
    write_full_text(release, "Training", buying[10:30] + wearing)
    write_full_text(release, "KBEval__MIT", buying[30:35])
    write_full_text(release, "KBEval__atm", buying[35:])
    # Starting a second process would take longer than parsing these few sentences.
    own = {
        "run framenet\n": "run framenet . --vars.workers 1 --vars.framenet framenet_v17\n",
        "run propbank-english\n": "run propbank-english . --vars.workers 1\n",
    }
    follow("docs/ready.md", tmp_path, replace=own)


@pytest.mark.slow
def test_another_language(tmp_path):
    def annotate():
        found = read("next.jsonl")
        for record in found:
            line = "[{}](Buyer) [{}](@Buying) [{}](Goods).".format(*record.text[:-1].split())
            record.frames = records(line)[0].frames
        write(found, "reviewed.jsonl")

    def tree(buyer, goods, lemma):
        words = [(buyer, buyer, "PROPN", 2, "nsubj"), ("nopirka", "nopirkt", "VERB", 0, "root")]
        words += [(goods, lemma, "NOUN", 2, "obj"), (".", ".", "PUNCT", 2, "punct")]
        rows = (
            f"{at}\t{word}\t{base}\t{tag}\t_\t_\t{head}\t{label}\t_\t"
            + ("SpaceAfter=No" if at == 3 else "_")
            for at, (word, base, tag, head, label) in enumerate(words, 1)
        )
        return "\n".join(rows) + "\n\n"

    things = [("māju", "māja"), ("laivu", "laiva"), ("grāmatu", "grāmata")]
    trees = [tree(who, *thing) for who, thing in product(["Anna", "Jānis", "Ilze"], things)]
    (tmp_path / "corpus.conllu.gz").write_bytes(gzip.compress("".join(trees).encode()))
    (tmp_path / "new.conllu").write_text(tree("Pēteris", "zirgu", "zirgs"), "utf-8")
    follow("docs/languages.md", tmp_path, after={"next.html": annotate})


@pytest.mark.slow
def test_treebanks(tmp_path):
    follow("docs/treebank.md", tmp_path)
    view, report = (
        " ".join((tmp_path / "metrics" / name).read_text("utf-8").split())
        for name in ("fields.html", "trees/report.html")
    )
    assert "fields wins, as original has no parse (3)" in view
    assert "differs by no more than chance" in report


def test_shown_lines_must_be_whole_and_in_order():
    printed = "one\ntwo  \nthree\nfour\n"
    assert shows(printed, "two\nthree\n") and shows(printed, "one\n…\nfour\n")
    assert not any(shows(printed, s) for s in ("one\nthree\n", "tw\n", "wo\n", "four\n…\none\n"))


@pytest.mark.parametrize(
    "block",
    [
        "```python\nprint(1)\n# 2\n```",
        "```sh\nsemisrl no-such-command\n```",
        "```sh\npip install '.[no-such-extra]'\n```",
        "```text\nnever printed\n```",
        "```toml\nunchecked = true\n```",
        '```toml title="examples/grain/definitions.toml"\n[Theft]\n```',
        "```python\n```\n  ```sh\n  indented\n  ```",
    ],
)
def test_a_wrong_or_unchecked_example_fails(tmp_path, block):
    (tmp_path / "page.md").write_text(f"{block}\n")
    with pytest.raises(AssertionError):
        follow(tmp_path / "page.md", tmp_path / "checkout")
