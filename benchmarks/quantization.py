"""What int8 costs preset accurate: the F1 of one trained reader, in int8 and in float32.

It needs SEMISRL_DATA. An argument such as `casie:50` names a corpus and the events for each frame.
"""

import os
import sys
import time
from copy import deepcopy
from pathlib import Path
from unittest.mock import patch

from spacy_semisrl import evaluate, label, read, train
from spacy_semisrl.experiments.own_frames import draw_seeds
from spacy_semisrl.models.neural import export
from spacy_semisrl.training import reader as reader_training

DEV_SENTENCES = 1_000


def measure(corpus: Path, events: int) -> None:
    seeds = draw_seeds(read(corpus / "train.jsonl"), events, 0)
    dev, graphs = read(corpus / "dev.jsonl")[:DEV_SENTENCES], {}

    def exported_twice(network, sample):
        with patch.object(export, "_quantize"):
            graphs["float32"] = export.exported(deepcopy(network), sample)
        return export.exported(network, sample)

    with patch.object(reader_training, "exported", exported_twice):
        nlp = train(seeds, preset="accurate", folds=0)
    labeler = nlp.get_pipe("role_labeler").annotator
    reader = labeler.encoder
    for name, own in {"int8": reader.graphs, **graphs}.items():
        labeler.role_model.reader = reader.with_state(reader.to_state() | {"graphs": own})
        start = time.process_time()
        f1 = evaluate(dev, label(nlp, dev, given="frames"))["roles"]["f1"]
        seconds = time.process_time() - start
        print(f"{corpus.name}, {name}: role F1 {f1:.2f} with frames given, in {seconds:.0f} s")


if __name__ == "__main__":
    for argument in sys.argv[1:] or ("casie:50", "phee:10"):
        name, events = argument.split(":")
        measure(Path(os.environ["SEMISRL_DATA"], "events", name), int(events))
