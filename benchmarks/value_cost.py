"""The time that values and names add to the base pipeline's, on news articles.

    python benchmarks/value_cost.py ARTICLES

ARTICLES is CASIE's dev part as JSON Lines, with a record and a `date` for each article. Its gold
roles stand for predicted ones, and twelve of them get a type. The articles are timed in two
halves, of which the first also loads the libraries.
"""

import sys
import time
from dataclasses import replace

import spacy
from threadpoolctl import threadpool_limits

import spacy_semisrl as srl
from spacy_semisrl.data.definitions import FrameDefinition, OwnDefinitions
from spacy_semisrl.events.role_values import ValueReader
from spacy_semisrl.formats.docbin import frame_on
from spacy_semisrl.syntax.scheme import choose_scheme
from spacy_semisrl.syntax.tree import DependencyTree, labels_in

NAMES = "Attacker Discoverer Place Releaser Trusted-Entity Victim Vulnerable_System_Owner"
TYPES = dict.fromkeys(NAMES.split(), "name") | {"Time": "date"}
TYPES |= {"Price": "money", "Damage-Amount": "money"}
TYPES |= {"Number-of-Data": "quantity", "Number-of-Victim": "quantity"}


def main() -> None:
    records = srl.read(sys.argv[1])
    names = {frame.frame for record in records for frame in record.frames if frame.frame}
    reader = ValueReader(
        OwnDefinitions(FrameDefinition(n, "", {}, [], role_types=TYPES) for n in names)
    )
    nlp = spacy.load("en_core_web_md")
    for half in (records[::2], records[1::2]):
        start = time.process_time()
        docs = list(nlp.pipe(record.text for record in half))
        base, ours, typed, kept = time.process_time() - start, 0.0, 0, 0
        for record, doc in zip(half, docs, strict=True):
            doc.user_data["date"] = record.keys.get("date")
            tree = DependencyTree(doc, choose_scheme("auto", labels_in(doc), "en"))
            frames = [frame_on(doc, frame) for frame in record.frames]
            frames = [
                replace(f, roles=tuple(replace(r, score=1.0) for r in f.roles)) for f in frames
            ]
            start = time.process_time()
            done = reader.with_values(tree, frames)
            ours += time.process_time() - start
            typed += sum(role.name in TYPES for frame in frames for role in frame.roles)
            kept += sum(role.name in TYPES for frame in done for role in frame.roles)
        print(
            f"{len(half)} articles, {typed} typed fillers, of which {typed - kept} are kept out: "
            f"{ours:.2f} s, {ours / base:+.1%} of the base pipeline's time"
        )


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
