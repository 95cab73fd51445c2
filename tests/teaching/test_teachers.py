"""Teaching through files, and by a function."""

import json
from dataclasses import replace

import numpy as np
import pytest
from chat_server import DEFINITIONS, OTHERS, TRADES, answers_to, completion, events_in, sentences_in
from hypothesis import given
from hypothesis import strategies as st

from spacy_semisrl import Record, SemisrlError, read, read_frames, teach
from spacy_semisrl.corpus.merging import merged
from spacy_semisrl.teaching.prompts import Prompter
from spacy_semisrl.teaching.replies import Reply, ReplyChecker
from spacy_semisrl.teaching.sentences import Sentence
from spacy_semisrl.util.diagnostics import Diagnostics

from support import EXAMPLE, records


def requests_in(path):
    return [sentences_in(part) for part in path.read_text().split("===== Request")[1:]]


def test_replies_from_a_chat_window_may_come_in_parts_and_in_any_order(taught, folder, caplog):
    assert taught(prompts="prompts.txt", batch_size=6) == []
    first, second, third = requests_in(folder / "prompts.txt")
    replies = [json.dumps({"answers": answers_to(asked)}, indent=2) for asked in (third, first[1:])]
    (folder / "answers.txt").write_text("\r\nSure!\r\n```json\r\n".join(replies), "utf-8-sig")
    for _ in range(2):
        assert len(taught(answers="answers.txt", model="big")) == 4 + 5
    assert "Read 0 new of the 2 replies" in caplog.text and "skipped this sentence" in caplog.text

    taught(prompts="again.txt", batch_size=6)
    again = requests_in(folder / "again.txt")
    assert sorted(map(len, again)) == [1, 6] and second in again
    with (folder / "answers.txt").open("a") as file:
        file.writelines(json.dumps({"answers": answers_to(asked)}) for asked in again)
    taught(answers="answers.txt", model="big")
    found = {(r.text, len(r.frames), r.teacher, r.complete) for r in read("out.jsonl")}
    assert found == {(t, len(events_in(t)), "big", True) for t in TRADES[:9] + OTHERS[:7]}


def test_a_batch_service_gets_and_gives_its_own_layout(taught, folder):
    taught(prompts="batch.jsonl", model="big")
    requests = list(map(json.loads, (folder / "batch.jsonl").read_text().splitlines()))
    assert {(r["url"], r["body"]["model"]) for r in requests} == {("/v1/chat/completions", "big")}
    with (folder / "output.jsonl").open("w") as file:
        for request, finish_reason in zip(requests, ("length", "stop"), strict=True):
            answers = answers_to(sentences_in(request["body"]["messages"][-1]["content"]))
            response = {"status_code": 200, "body": completion(answers, finish_reason)}
            print(json.dumps({"custom_id": request["custom_id"], "response": response}), file=file)
    labelled = taught(answers="output.jsonl", prompts="batch.jsonl")
    assert [record.teacher for record in labelled] == ["stand-in-2026"] * 8
    assert len((folder / "batch.jsonl").read_text().splitlines()) == 3


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize(
    "before",
    [
        "<think>DRAFT</think>",
        "DRAFT Sorry, corrected:",
        '{"answers": [{"id": "12',
        '{"answers": [{',
    ],
)
def test_drafts_and_broken_replies_in_a_file_do_no_harm(taught, folder, before, indent):
    taught(prompts="prompts.txt")
    with (folder / "answers.txt").open("w") as file:
        for asked in requests_in(folder / "prompts.txt"):
            draft = json.dumps({"answers": [{"id": one["id"], "events": []} for one in asked]})
            reply = json.dumps({"answers": answers_to(asked)}, indent=indent)
            print(before.replace("DRAFT", draft), reply, sep="\n", file=file)
    labelled = taught(answers="answers.txt")
    assert len(labelled) == 16 and sum(len(record.frames) for record in labelled) == 9


def test_answers_to_other_requests_are_refused(taught, folder):
    (folder / "answers.txt").write_text('{"answers": [{"id": "1", "events": []}]}')
    with pytest.raises(SemisrlError, match="no requests were written for this output"):
        taught(answers="answers.txt")
    taught(prompts="prompts.txt")
    for wrong in ("answers.txt", "prompts.txt"):
        with pytest.raises(SemisrlError, match=f"{wrong}: there is no whole reply"):
            taught(answers=wrong)
    (folder / "trade.toml").write_text(DEFINITIONS + '[Weather]\ndescription = "It rains."')
    with pytest.raises(SemisrlError, match="differ in the frame Weather"):
        taught(answers="answers.txt")
    assert not (folder / "out.jsonl").exists()


def test_a_function_may_give_offsets_words_or_records(folder, base, caplog):
    def my_rules(texts):
        for text in texts:
            if text.startswith("Chile bought"):
                yield {"frames": [{"frame": "Trade", "target": np.array([[6, 12]]), "roles": []}]}
            elif text.startswith("Peru bought"):
                yield {"text": "Another text.", "frames": []}
            elif text.startswith("Egypt bought"):
                yield {"frames": None}
            else:
                yield (
                    {"text": text, "frames": events_in(text)} if "bought" in text else Record(text)
                )

    labelled = teach("trade.toml", text="raw.txt", teacher=my_rules, base=base)
    assert len(labelled) == 14 and {record.teacher for record in labelled} == {"my_rules"}
    assert [r.words_at(f.target) for r in labelled for f in r.frames] == ["bought"] * 7
    assert "is for another text" in caplog.text and "is not complete" in caplog.text


def test_what_a_function_answered_before_it_failed_is_kept(taught):
    asked = []

    def flaky(texts):
        asked.append(texts)
        if len(asked) == 2:
            raise ValueError("no JSON")
        yield from ({"frames": events_in(text)} for text in texts)

    with pytest.raises(ValueError, match="no JSON"):
        taught(teacher=flaky)
    assert len(taught(teacher=flaky)) == 16 and len(asked) == 3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"url": "http://localhost/v1"}, "--url needs --model"),
        ({"url": "localhost:11434", "model": "m"}, "--url must be an address such as"),
        ({"prompts": "p.txt", "teacher": list}, "there can be only one teacher"),
        ({"teacher": "en_core_web_md"}, "teacher must be a function"),
        ({"prompts": "raw.txt"}, "the output is among the inputs"),
        ({"prompts": "out.jsonl"}, "another file than the output"),
        ({"prompts": "p.txt", "sentences": 10**6}, "must be from 1 to 100,000"),
        ({"prompts": "p.txt", "text": [{"text": "12 34"}]}, "has no sentence"),
        (
            {"prompts": "p.txt", "seeds": records("[Chile](Byuer) [bought](@Trade) it.")},
            "seeds.roles:1: the role 'Byuer' is not defined for Trade; did you mean 'Buyer'",
        ),
    ],
)
def test_mistakes_are_named(taught, options, message):
    with pytest.raises(SemisrlError, match=message):
        taught(**options)


def test_the_examples_fit_the_sentences_and_show_every_frame():
    definitions = read_frames(EXAMPLE / "definitions.toml")
    prompter = Prompter(definitions, read(EXAMPLE / "seeds.roles"))

    def examples(text):
        lines = prompter.messages([Sentence("100000", Record(text))])[1]["content"].splitlines()
        return [json.loads(line) for line in lines if line.startswith('{"text"')]

    fines, hires = examples("Acme was fined."), examples("Acme hired a cook.")
    assert (fines[0]["events"][0]["frame"], hires[0]["events"][0]["frame"]) == ("Fine", "Hiring")
    assert {event["frame"] for one in fines for event in one["events"]} == set(definitions)


@pytest.fixture(scope="module")
def trade(tmp_path_factory):
    (path := tmp_path_factory.mktemp("definitions") / "trade.toml").write_text(DEFINITIONS)
    return read_frames(path)


@pytest.mark.parametrize(
    "line",
    [
        "It said [it](Buyer) [bought](@Trade) [it](Commodity).",
        "[Chile](Buyer) [bought](@Trade) [the wheat](Commodity) [up](@Trade).",
        "Peru sold it, Peru said, and [Peru](Buyer) [bought](@Trade) [corn](Commodity).",
    ],
)
def test_an_example_given_back_as_an_answer_is_the_seed(trade, line):
    [seed] = records(line)
    sentence = Sentence("100000", Record(seed.text))
    example = json.loads(Prompter(trade, [seed]).messages([sentence])[1]["content"].splitlines()[1])
    reply = Reply(["100000"], "m", json.dumps({"answers": [example | {"id": "100000"}]}))
    assert list(ReplyChecker(trade, None).outcomes(reply, [sentence])) == [(sentence, seed.frames)]


def test_two_events_on_a_repeated_word_must_be_told_apart(trade):
    sentence = Sentence("100000", Record("They bought early and bought late."))

    def outcome(*targets):
        events = [{"frame": "Trade", "target": target, "roles": []} for target in targets]
        reply = Reply(
            ["100000"], "m", json.dumps({"answers": [{"id": "100000", "events": events}]})
        )
        return next(ReplyChecker(trade, None).outcomes(reply, [sentence]))[1]

    assert "'bought' occurs more than once" in outcome("bought", "bought")
    assert [frame.target for frame in outcome("bought", "bought#2")] == [[(5, 11)], [(22, 28)]]


WORDS = st.sampled_from(["Trade", "Buyer", "Chile", "bought", "actual", "-", "?", "", " ", "it#9"])
KEYS = st.sampled_from(["frame", "target", "roles", "role", "text", "status", "scope", "semisrl"])
VALUES = st.recursive(
    WORDS | st.none() | st.integers(-1, 30),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
    max_leaves=6,
)


@given(changes=st.dictionaries(KEYS, VALUES, max_size=2), is_function=st.booleans())
def test_any_answer_gives_defined_frames_in_the_sentence_or_a_reason(trade, changes, is_function):
    sentence = Sentence("100000", Record("Chile bought wheat."))
    events = [events_in(sentence.record.text)[0] | changes]
    text = json.dumps({"answers": [{"id": "100000", "events": events}]})
    reply = Reply(["100000"], "m", [{"frames": events}] if is_function else text)
    [(_, outcome)] = ReplyChecker(trade, None).outcomes(reply, [sentence])
    assert outcome
    for frame in () if isinstance(outcome, str) else outcome:
        assert frame.frame == "Trade" or (is_function and frame.frame is None)
        assert sentence.record.words_at(frame.target).strip()
        assert {role.role for role in frame.roles or ()} <= {"Buyer", "Commodity"}


def test_a_reply_may_have_several_events_on_one_target_each_with_its_attributes():
    definitions = read_frames(EXAMPLE / "definitions.toml")
    name = next(iter(definitions))
    definitions[name].attributes["scope"] = ["part", "whole"]
    role = next(iter(definitions[name].roles))
    events = [
        {"frame": name, "target": "bought", "scope": scope, "roles": [{"role": role, "text": who}]}
        for scope, who in (("part", "Acme"), ("whole", "Bolt"))
    ]
    sentence = Sentence("100000", Record("Acme bought a mill and Bolt a mine."))
    reply = Reply(
        [sentence.id], "model", json.dumps({"answers": [{"id": sentence.id, "events": events}]})
    )
    ((_, frames),) = ReplyChecker(definitions, None).outcomes(reply, [sentence])
    (kept,) = merged([replace(sentence.record, frames=frames)], Diagnostics())
    assert [(f.target, f.keys["scope"]) for f in kept.frames] == [
        ([(5, 11)], "part"),
        ([(5, 11)], "whole"),
    ]
