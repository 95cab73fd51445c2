"""The time to train on seeds of one's own, and to label with the result, for both presets.

It runs on CASIE, where the models try every word, so it needs SEMISRL_DATA. Training may use all
cores. An argument gives another number of events for each frame.
"""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import spacy
from overhead import report
from threadpoolctl import threadpool_limits

from spacy_semisrl import read, write
from spacy_semisrl.experiments.own_frames import draw_seeds

from workload import usage_of

CORPUS = Path(os.environ.get("SEMISRL_DATA", "no data"), "events", "casie")
EVENTS_FOR_EACH_FRAME = int(sys.argv[1]) if sys.argv[1:] else 50


def main() -> None:
    if not CORPUS.is_dir():
        print("SEMISRL_DATA has no events/casie, so this benchmark is left out.")
        return
    seeds = draw_seeds(read(CORPUS / "train.jsonl", complete=True), EVENTS_FOR_EACH_FRAME, 0)
    texts = [record.text for record in read(CORPUS / "dev.jsonl")[:300]]
    with TemporaryDirectory() as folder:
        write(seeds, path := Path(folder, "seeds.jsonl"))
        print(f"{sum(len(seed.frames) for seed in seeds)} seeds in {len(seeds)} sentences")
        load = "import spacy; spacy.load('en_core_web_md')"
        peer = usage_of("loading the base", [sys.executable, "-c", load])
        for preset in ("fast", "accurate"):
            command = [sys.executable, "-m", "spacy_semisrl", "train", path, "--preset", preset]
            usage = usage_of(f"training {preset}", [*command, "-o", Path(folder, preset)])
            print(f"  {usage.processor_seconds / peer.processor_seconds:.1f} times the loading")
        print("components                         nlp.pipe  nlp(text)  frames per sentence")
        for preset in ("fast", "accurate"):
            nlp = spacy.load(Path(folder, preset))
            with threadpool_limits(1):
                report(nlp, texts)


if __name__ == "__main__":
    main()
