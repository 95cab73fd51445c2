"""What cleaning costs: its growth with a text's length, and clean text against another version.

    python benchmarks/cleaning.py [PIPELINE ARTICLES FOLDER]

ARTICLES is JSON Lines with the key "text". FOLDER holds the other version of the package, which
must be able to load PIPELINE. Both versions stay loaded, and take turns on each batch.
"""

import gc
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import spacy
from threadpoolctl import threadpool_limits

ROUNDS, BATCHES, ARTICLES_IN_BATCH = 6, 2, 10
SIZES = 50_000, 400_000
SENTENCE = "Norvale acquired the small brewery for $4 million in May. "
# Each is repeated up to the size.
PATTERNS = {
    "clean": SENTENCE,
    "wrapped, quoted": "> Norvale ac-\n> quired the small Ohio\n",
    "Markdown": "- **Norvale** [acquired](/a) the _small_ brewery.[1]\n",
    "HTML": '<p>Norvale <a href="/a">acquired</a> it &amp; more.</p>\n',
    "table": "3 May    Norvale acquired it    Herald\n",
    "pages": "Norvale acquired the\n\n12\n\fAnnual Report\n\n",
    **{
        f"open {opening!r}": opening
        for opening in (
            *(
                "<",
                "<a ",
                '<a b="',
                "<a b='<a c=\" ",
                "<!-- ",
                "<script>",
                "<sup>",
                "<tr><td>",
                "<!a",
            ),
            *("[", "[a", "[a](", '[a](b "', "![", "[1,", "[a]: ", "**a ", "_a ", "`a ", "```\n"),
            *("&", "&amp;", ">", "> ", "|", "\t", " ", "\n", "\f", "a-\n", ".", "a.A", "A ", "1 "),
            *("\\", "-", "#", "\uff08", "²", "a  "),
        )
    },
}


def seconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def report_growth() -> None:
    from spacy_semisrl.formats.normalization import NormalizedText

    gc.freeze()
    print(f"{'text':24}  µs a character  its growth at {SIZES[1] // SIZES[0]} times the length")
    for name, pattern in PATTERNS.items():
        texts = [f"Start\nof {pattern * (size // len(pattern))} end" for size in SIZES]
        short, long = (seconds(NormalizedText.of, text) / len(text) for text in texts)
        print(f"{name:24}{long * 1e6:16.2f}{long / short:12.2f}")


def serve(pipeline: str) -> None:
    """Answer each line of the input, a way and some texts, with the seconds that they take."""
    from spacy_semisrl import Record, label

    nlp = spacy.load(pipeline)
    gc.freeze()  # Or whichever batch sets off a full collection pays for the model's objects.
    ways = {
        "label": lambda texts: label(nlp, list(map(Record, texts))),
        "nlp.pipe": lambda texts: list(nlp.pipe(texts)),
    }
    for way, texts in map(json.loads, sys.stdin):
        print(seconds(ways[way], texts), flush=True)


def report_cost(pipeline: str, articles: str, other: str) -> None:
    from spacy_semisrl.formats.passages import sentences

    servers = [
        subprocess.Popen(
            [sys.executable, __file__, pipeline],
            env=os.environ | {"PYTHONPATH": str(folder)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        for folder in (Path(__file__).parents[1], other)
    ]

    def times(way: str, texts: list[str], order: int) -> list[float]:
        answers = []
        for server in servers[::order]:
            print(json.dumps([way, texts]), file=server.stdin, flush=True)
            answers.append(float(server.stdout.readline()))
        return answers[::order]

    lines = Path(articles).read_text(encoding="utf-8").splitlines()[: BATCHES * ARTICLES_IN_BATCH]
    cut = [[" ".join(s.split()) for _, s in sentences(json.loads(line)["text"])] for line in lines]
    shapes = {
        "a sentence a text": lambda parts: parts,
        "articles in paragraphs": lambda parts: [
            "\n\n".join(" ".join(parts[at : at + 3]) for at in range(0, len(parts), 3)) + "\n"
        ],
    }
    print("clean text, CPU time over the other version's, with each batch at its best")
    for shape, texts_of in shapes.items():
        batches = [
            [t for parts in cut[at::BATCHES] for t in texts_of(parts)] for at in range(BATCHES)
        ]
        for way in "label", "nlp.pipe":
            rounds = [[times(way, b, (-1) ** turn) for b in batches] for turn in range(ROUNDS)]
            ours, theirs = np.min(rounds, axis=0).sum(axis=0)
            print(f"{shape:24}{way:10}{ours / theirs:6.3f}")
    for server in servers:
        server.communicate()


if __name__ == "__main__":
    with threadpool_limits(1):
        if len(sys.argv) == 2:
            serve(sys.argv[1])
        elif sys.argv[1:]:
            report_cost(*sys.argv[1:])
        else:
            report_growth()
