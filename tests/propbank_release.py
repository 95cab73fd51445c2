"""A small release in PropBank's layout. Its sentences and labels are model-written."""

import random

_ROLESETS = {
    "buy.01": ("buy", "purchase", "buyer", "thing bought", "seller"),
    "sell.01": ("sell", "sale", "seller", "thing sold", "buyer"),
    "lease.02": ("lease", "lease", "tenant", "thing leased", "owner"),
}
_EXAMPLE = """<example><text>{text}</text><propbank><rel relloc="1">{verb}</rel>
<arg type="ARG0" start="0" end="0">{subject}</arg><arg type="ARG1" start="?" end="?">{thing}</arg>
</propbank></example>"""
_PEOPLE = ["Ann", "Bo", "Eve", "Max", "They", "We"]
_THINGS = ["boat", "piano", "clock", "cart", "lamp", "table", "house"]
_DAYS = ["today", "yesterday", "tomorrow", "then", "soon"]


def _rows(generator):
    """The words of a sentence, each with its roleset and its cell of roles."""
    verb, preposition = generator.choice([("buy", "from"), ("sell", "to")])
    rows = [(generator.choice(_PEOPLE), "-", "(ARG0*)"), ("will", "-", "(ARGM-MOD*)")]
    rows += [(verb, f"{verb}.01", "(V*)"), ("the", "-", "(ARG1*")]
    rows += [(generator.choice(_THINGS), "-", "*)")]
    if generator.random() < 0.5:
        rows += [(preposition, "-", "(ARG2*"), (generator.choice(_PEOPLE[:4]), "-", "*)")]
    return [*rows, (generator.choice(_DAYS), "-", "(ARGM-TMP*)"), (".", "-", "*")]


def _write(path, lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")


def write_propbank(folder, sizes=(300, 20, 20)):
    """Write the three repositories. The last sentence of the test part is in the others too."""
    release, generator = folder / "propbank-release", random.Random(0)
    shared = [("Ann", "-", "(ARG0*)"), ("sold", "sell.01", "(V*)"), ("it", "-", "(ARG1*)")]
    for part, size in zip(("train", "dev", "test"), sizes, strict=True):
        skeleton, words = [], []
        for number, rows in enumerate([*(_rows(generator) for _ in range(size)), shared]):
            words.append(f"# sent_id = {part}-{number}")
            for at, (word, roleset, roles) in enumerate(rows):
                lemma = roleset.partition(".")[0]
                skeleton.append(f"{part}.xml {number} {at} [WORD] NN * {lemma} {roleset} {roles}")
                space = "SpaceAfter=No" if [r[0] for r in rows[at + 1 :]] == ["."] else "_"
                words.append(f"{at + 1}\t{word}\t_\tX\t_\t_\t{min(at, 1)}\tdep\t_\t{space}")
            skeleton.append("")
            words.append("")
        _write(release / f"data/google/ewt/email/00/{part}.xml.gold_skel", skeleton)
        _write(folder / f"UD_English-EWT/not-to-release/sources/email/{part}.xml.conllu", words)
        _write(release / f"docs/evaluation/ewt.{part}.txt", [f"email/00/{part}.xml"])
    for name, (verb, noun, *roles) in _ROLESETS.items():
        texts = [("Ann", "sold", "it"), ("Firms", "sold", "old ships")] if verb == "sell" else []
        lines = [
            '<?xml version="1.0"?><!DOCTYPE frameset SYSTEM "frameset.dtd"><frameset><predicate>',
            f'<roleset id="{name}" name="to {verb}"><aliases><alias pos="v">{verb}</alias>',
            f'<alias pos="n">{noun}</alias><alias pos="l">make_{noun}</alias></aliases><roles>',
            *(
                f'<role n="{number}" f="{tag}" descr="{role}"/>'
                for number, (tag, role) in enumerate(zip(("PAG", "PPT", "DIR"), roles, strict=True))
            ),
            "</roles>",
            *(
                _EXAMPLE.format(text=" ".join(text), subject=text[0], verb=text[1], thing=text[2])
                for text in texts
            ),
            "</roleset></predicate></frameset>",
        ]
        _write(folder / f"propbank-frames/frames/{verb}.xml", lines)
    return folder
