"""What int8 costs preset accurate: the F1 of one trained reader, in int8 and in float32.

It needs SEMISRL_DATA, and takes the names of the corpora as arguments.
"""

import os
import sys
import time
from pathlib import Path
from unittest.mock import patch

from spacy_semisrl import evaluate, label, read, train
from spacy_semisrl.experiments.own_frames import draw_seeds
from spacy_semisrl.models.neural import answering

EVENTS_FOR_EACH_FRAME, DEV_SENTENCES = 10, 500


def measure(corpus: Path) -> None:
    seeds = draw_seeds(read(corpus / "train.jsonl"), EVENTS_FOR_EACH_FRAME, 0)
    dev, graphs = read(corpus / "dev.jsonl")[:DEV_SENTENCES], {}
    quantize = answering.quantize_dynamic

    def keeping_the_original(graph, *paths, **settings):
        graphs["float32"] = graph.SerializeToString()
        quantize(graph, *paths, **settings)

    with patch.object(answering, "quantize_dynamic", keeping_the_original):
        nlp = train(seeds, preset="accurate", folds=0)
    labeler = nlp.get_pipe("role_labeler").annotator
    reader = labeler.encoder
    for name, graph in {"int8": reader.graph, **graphs}.items():
        labeler.role_model.reader = reader.with_state(reader.to_state() | {"graph": graph})
        start = time.process_time()
        f1 = evaluate(dev, label(nlp, dev, given="frames"))["roles"]["f1"]
        seconds = time.process_time() - start
        print(f"{corpus.name}, {name}: role F1 {f1:.2f} with frames given, in {seconds:.0f} s")


if __name__ == "__main__":
    for name in sys.argv[1:] or ("casie", "phee"):
        measure(Path(os.environ["SEMISRL_DATA"], "events", name))
