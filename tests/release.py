"""Small releases in FrameNet's format. Their sentences and labels are model-written."""

import random
from xml.sax.saxutils import escape, quoteattr

from support import records

NAMESPACE = 'xmlns="http://framenet.icsi.berkeley.edu"'

# Each frame: its subject, its object, a preposition with its role, and verbs with their past forms.
FRAMES = {
    "Buying": ("Buyer", "Goods", "from", "Seller", "buy bought, purchase purchased, rent rented"),
    "Selling": ("Seller", "Goods", "to", "Buyer", "sell sold, export exported, auction auctioned"),
    "Sending": ("Sender", "Theme", "to", "Goal", "send sent, mail mailed, ship shipped"),
    "Stealing": ("Thief", "Goods", "from", "Victim", "steal stole, snatch snatched, lift lifted"),
    "Making": ("Maker", "Product", "for", "Recipient", "build built, paint painted, mend mended"),
}
_PEOPLE = ["the farmer", "a neighbour", "the company", "my uncle", "the museum", "a stranger"]
_THINGS = ["a bicycle", "the piano", "two tables", "an old boat", "the clock", "a cart", "a lamp"]
_TIMES = ["", "", " [on Monday](Time)", " [last year](Time)"]


def lines_of(frame, past, count, seed=0):
    """Distinct sentences of one verb, in .roles."""
    subject, thing, preposition, third, _ = FRAMES[frame]
    generator, lines = random.Random(f"{past} {seed}"), {}
    while len(lines) < count:
        first, second = generator.sample(_PEOPLE, 2)
        line = f"[{first.capitalize()}]({subject}) [{past}](@{frame}) "
        line += f"[{generator.choice(_THINGS)}]({thing})"
        line += generator.choice(["", f" [{preposition} {second}]({third})"])
        lines[f"{line}{generator.choice(_TIMES)}."] = None
    return list(lines)


def verbs_of(frame):
    return dict(pair.split() for pair in FRAMES[frame][-1].split(", "))


def write_release(folder, units, frames=(), relations=()):
    """`units` maps a lemma to its lines of .roles, and `frames` a name to its roles and lemmas."""
    files = {
        f"lu/lu{number}.xml": _unit(lemma, lines)
        for number, (lemma, lines) in enumerate(units.items())
    }
    for name, (roles, lemmas) in dict(frames).items():
        parts = [f'<FE name="{role}" coreType="Core"/>' for role in roles]
        parts += [f'<lexUnit name="{lemma}"/>' for lemma in lemmas]
        files[f"frame/{name}.xml"] = f'<frame {NAMESPACE} name="{name}">{"".join(parts)}</frame>'
    files["frRelation.xml"] = (
        f'<frameRelations {NAMESPACE}><frameRelationType name="Inheritance">'
        f"{''.join(_relation(*relation) for relation in relations)}"
        "</frameRelationType></frameRelations>"
    )
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content, encoding="utf-8")
    return folder


def write_small_framenet(folder):
    """Every verb also has raw uses, in sentences that are annotated for the noun "rumour"."""
    units, frames, rumours = {}, {}, []
    for frame, (subject, thing, _, third, _) in FRAMES.items():
        verbs = verbs_of(frame)
        frames[frame] = [subject, thing, third, "Time"], [f"{verb}.v" for verb in verbs]
        for verb, past in verbs.items():
            lines = lines_of(frame, past, 16)
            units[f"{verb}.v"] = lines[:10]
            rumours += [f"{r.text[:-1]}, says a [rumour](@Rumour)." for r in records(*lines[10:])]
    return write_release(folder, units | {"rumour.n": rumours}, frames)


def write_full_text(folder, name, lines):
    """Add a document to a release. Its name decides whether it is for training, dev or test."""
    sentences = "".join(map(_sentence, records(*lines)))
    (folder / "fulltext").mkdir(exist_ok=True)
    (folder / "fulltext" / f"{name}.xml").write_text(
        f"<fullTextAnnotation {NAMESPACE}>{sentences}</fullTextAnnotation>", encoding="utf-8"
    )


def _unit(lemma, lines):
    annotated = records(*lines)
    head = f'<lexUnit {NAMESPACE} frame="{annotated[0].frames[0].frame}" name={quoteattr(lemma)}>'
    return "\n".join([head, *map(_sentence, annotated), "</lexUnit>"])


def _sentence(record):
    def layer(name, labels):
        marks = (f'<label name="{n}" start="{a}" end="{b - 1}"/>' for n, (a, b) in labels)
        return f'<layer rank="1" name="{name}">{"".join(marks)}</layer>'

    (frame,) = record.frames
    return (
        f'<sentence ID="0"><text>{escape(record.text)}</text>'
        + f'<annotationSet status="MANUAL" frameName="{frame.frame}">'
        + layer("Target", [("Target", piece) for piece in frame.target])
        + layer("FE", [(role.role, piece) for role in frame.roles for piece in role.spans])
        + "</annotationSet></sentence>"
    )


def _relation(parent, child, links):
    pairs = "".join(f'<FERelation superFEName="{a}" subFEName="{b}"/>' for a, b in links.items())
    names = f'superFrameName="{parent}" subFrameName="{child}"'
    return f"<frameRelation {names}>{pairs}</frameRelation>"
