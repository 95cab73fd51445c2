from collections import Counter

from chat_server import BUYERS, OTHERS, TRADES, events_in

from spacy_semisrl import teach

PLACES = ("Lima", "Cairo", "Rome", "Oslo", "Kyoto", "Delhi", "Quito", "Paris", "Bern", "Riga")
WEATHER = [f"{sentence[:-1]} and near {place}." for sentence in OTHERS for place in PLACES]
STRIKES = [f"Dockers in {name} walked out." for name in BUYERS[:6]]
STRIKE = '[Strike]\ndescription = "Workers stop work."\nwords = ["walk out"]\nroles = ["Workers"]'


def gold(texts):
    strike = {"frame": "Strike", "target": "walked out", "roles": {"Workers": "Dockers"}}
    return [{"frames": [strike] if text in STRIKES else events_in(text)} for text in texts]


def chosen_frames(folder, base, text, sentences):
    with (folder / "trade.toml").open("a") as file:
        file.write(STRIKE)
    records = teach("trade.toml", text=text, sentences=sentences, teacher=gold, base=base)
    assert len(records) == sentences
    return records, Counter(f.frame for r in records if not r.is_random for f in r.frames)


def test_sentences_with_events_are_chosen_and_a_rare_frame_gets_its_share(folder, base):
    text = [{"text": sentence} for sentence in WEATHER + TRADES + STRIKES]
    records, frames = chosen_frames(folder, base, text, 30)
    # At random, the 24 would have 4 trades and no strike.
    assert frames["Trade"] >= 12 and frames["Strike"] >= 3
    assert sum(record.is_random for record in records) == 6


def test_rare_words_are_found_in_a_text_that_is_larger_than_the_pool(folder, base, monkeypatch):
    monkeypatch.setattr("spacy_semisrl.commands.teach.POOL_SIZE", 40)
    text = ({"text": sentence} for sentence in WEATHER + STRIKES)
    assert chosen_frames(folder, base, text, 10)[1]["Strike"] >= 4


def test_the_random_part_depends_on_the_text_alone_and_grows_with_the_run(taught, folder):
    (folder / "raw.txt").write_text("\n\n".join(TRADES + OTHERS + OTHERS))

    def random_part(**options):
        return {record.text for record in taught(teacher=gold, **options) if record.is_random}

    small, large = random_part(sentences=20), random_part(sentences=40)
    for path in folder.glob("out.*"):
        path.unlink()
    (folder / "raw.txt").write_text("\n\n".join(OTHERS + TRADES[::-1]))
    assert len(small) == 4 and small < large == random_part(sentences=40)
