import logging

import pytest

from spacy_semisrl import Record, SemisrlError, convert, read, suggest, train

from release import lines_of
from support import marked, on_tree, records

RAW = [
    Record("Ann sued."),
    Record("It rained. The town sued him for fraud.", keys={"id": "news-7"}),
    Record("The town sued him for fraud!"),
    Record("The union sued the airline."),
    Record("In May the tenant was sued by her landlord."),
    Record("The club purchased a bus, and the driver gave up the route."),
    Record("The driver gave a speech."),
]
SEEDS = [
    "[The city](Plaintiff) [sued](@Lawsuit) [them](Defendant) [for libel](Grounds).",
    "[Ann](Buyer) [bought](@Buying) [a farm](Goods).",
]


def lines(suggestions):
    return [line for record in suggestions for line in marked(record)]


def test_from_none_the_fullest_sentences_come_first_and_each_once(base):
    suggestions = suggest(text=RAW, lemma="sue.v", n=2, base=base)
    assert lines(suggestions) == [
        "? The town [sued](@?) him for fraud.",
        "? In May the tenant was [sued](@?) by her landlord.",
    ]
    assert suggestions[0].keys == {"id": "news-7"}
    assert suggestions[0].details["source"] == {"id": "news-7", "offset": 11}
    assert len(suggest(text=RAW, lemma="sue.v", n=9, base=base)) == 4


def test_what_the_seeds_show_is_not_asked_again(base):
    (suggestion,) = suggest(text=RAW, seeds=records(*SEEDS), lemma="sue.v", n=1, base=base)
    assert "was [sued](@Lawsuit) [by her landlord](Plaintiff)" in marked(suggestion)[0]
    done = records("[In June](T) [a shop](D) was [sued](@Lawsuit) [by the union](P).")
    assert "for fraud" in suggest(text=RAW, seeds=done, n=1, base=base)[0].text


@pytest.mark.parametrize(
    ("lemma", "start"),
    [
        ("purchase.v", "? [The club](Buyer) [purchased](@Buying) [a bus](Goods), and"),
        ("Purchase.V = Lawsuit", "? [The club](Plaintiff) [purchased](@Lawsuit) [a bus](Def"),
        ("give up.v", "? The club purchased a bus, and the driver [gave up](@?) the route."),
        ("give", "? The driver [gave](@?) a speech."),
        ("speech.n=Talk", "? The driver gave a [speech](@Talk)."),
    ],
)
def test_a_lemma_with_no_seed(base, lemma, start):
    (line,) = lines(suggest(text=RAW, seeds=records(*SEEDS), lemma=[lemma], base=base))
    assert line.startswith(start)


@pytest.mark.parametrize("name", ["background.jsonl", "background.roles"])
def test_a_background_guesses_where_there_are_no_seeds(base, small_framenet, tmp_path, name):
    convert(small_framenet, tmp_path / name)
    found = suggest(
        text=RAW[5:], lemma=["purchase.v", "give.v"], background=tmp_path / name, base=base
    )
    assert [line.partition(",")[0] for line in lines(found)] == [
        "? [The club](Buyer) [purchased](@Buying) [a bus](Goods)",
        "? The driver [gave](@?) a speech.",
    ]


def test_new_verbs_are_those_used_like_the_frames_own(base, caplog):
    caplog.set_level(logging.INFO)
    uses = [("Stealing", "snatched"), ("Sending", "mailed"), ("Making", "painted")]
    text = [Record(r.text) for frame, past in uses for r in records(*lines_of(frame, past, 12))]
    seeds = records(*lines_of("Stealing", "stole", 6), *lines_of("Sending", "sent", 6))
    found = suggest(text=[*text, *RAW], seeds=seeds, new_verbs=1, n=2, base=base)
    frames = [(frame.frame, frame.lemma) for record in found for frame in record.frames]
    assert frames == [("Sending", "mail")] * 2 + [("Stealing", "snatch")] * 2
    assert all(len(record.frames[0].roles) >= 3 for record in found)
    assert "Proposed for Stealing: snatch.v" in caplog.text


@pytest.mark.parametrize("name", ["todo.roles", "todo.jsonl", "todo.spacy"])
def test_a_guess_is_not_trained_on(base, tmp_path, caplog, name):
    suggest(tmp_path / name, text=RAW[3:], seeds=records(*SEEDS), lemma="purchase.v", base=base)
    assert not caplog.text.count("lose")
    assert all(frame.is_unchecked for record in read(tmp_path / name) for frame in record.frames)
    nlp = train([*records(*SEEDS), tmp_path / name], new_words=False)
    assert "Unchecked suggestions skipped (1)" in caplog.text
    assert "Records skipped" not in caplog.text
    assert nlp("The club purchased a bus.")._.frames == []


def test_a_second_round_keeps_the_corrections_and_offers_new_sentences(base, tmp_path):
    todo = tmp_path / "todo.roles"
    for _ in range(2):
        suggest(todo, text=RAW, lemma="sue.v", n=2, base=base)
    todo.write_text(todo.read_text().replace("? The town [sued](@?)", "[The town](P) [sued](@L)"))
    with pytest.raises(SemisrlError, match=r"todo\.roles:1: this annotation is checked"):
        suggest(todo, text=RAW, lemma="sue.v", base=base)
    assert lines(suggest(text=RAW, seeds=todo, base=base)) == [
        "? [The union](P) [sued](@L) the airline.",
        "? [Ann](P) [sued](@L).",
    ]


def test_trees_that_the_text_brings_are_enough():
    raw = [on_tree("Alfs aiziet", "Alfs/Alfs/PROPN/1/nsubj aiziet/aiziet/VERB/1/root")]
    assert lines(suggest(text=iter(raw), lemma="aiziet.v", base="blank:en")) == [
        "? Alfs [aiziet](@?)"
    ]


def test_a_lemma_that_the_text_lacks_is_named(base, caplog):
    assert suggest(text=RAW, lemma="sued.v", base=base) == []
    assert "must be one base form" in caplog.text and "sued.v" in caplog.text


@pytest.mark.parametrize(
    ("lemmas", "text", "target"),
    [
        (["give_up.v"], "Bo gave up the route.", "gave up"),
        (["re-elect.v"], "The voters will re-elect the mayor.", "re-elect"),
        (["stock market.n"], "The stock market fell.", "stock market"),
        (["sue", "sue.v"], "Ann sued.", "sued"),
    ],
)
def test_ways_to_type_a_lemma(base, caplog, lemmas, text, target):
    (record,) = suggest(text=[Record(text)], lemma=lemmas, n=1, base=base)
    assert record.words_at(record.frames[0].target) == target
    assert "Lemmas with" not in caplog.text


@pytest.mark.parametrize(
    "content", [b"[Ann](P) [sued](Lawsuit).", b"[Zo\xeb](P) [sued](@Lawsuit)."]
)
def test_an_output_that_does_not_read_is_not_replaced(base, tmp_path, content):
    (tmp_path / "todo.roles").write_bytes(content)
    with pytest.raises(SemisrlError, match="may hold your work"):
        suggest(tmp_path / "todo.roles", text=RAW, lemma="sue.v", base=base)
    assert (tmp_path / "todo.roles").read_bytes() == content


def test_wrapped_text_in_another_encoding(base, tmp_path, caplog):
    (tmp_path / "raw.txt").write_bytes("The café sued\r\nthe airline.".encode("cp1252"))
    options = {"lemma": "sue.v=Lawsuit", "n": 1, "encoding": "cp1252", "base": base}
    suggest(tmp_path / "todo.roles", text=tmp_path / "raw.txt", **options)
    assert (
        (tmp_path / "todo.roles").read_text("utf-8").startswith("? The café [sued](@Lawsuit) the")
    )
    (warning,) = caplog.messages
    assert "--encoding applies to seeds too" in warning
    suggested = suggest(tmp_path / "todo.jsonl", text=tmp_path / "raw.txt", **options)
    assert read(tmp_path / "todo.jsonl", encoding="cp1252")[0].text == suggested[0].text
    assert caplog.messages == [warning]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "nothing to look for"),
        ({"lemma": "sue.v", "new_verbs": 1}, "needs --seeds"),
        ({"lemma": "sue.verb"}, "one of the word classes"),
        ({"lemma": "sue.v="}, "must be like"),
        ({"lemma": ".v"}, "must be like"),
        ({"lemma": "sue.v", "n": 0}, "-n is 0"),
    ],
)
def test_mistakes_are_named(options, cause):
    with pytest.raises(SemisrlError, match=cause):
        suggest(text=RAW, **options)
