"""The time that each component adds to the base pipeline's on raw text.

With trained pipelines as arguments, it measures those.
"""

import logging
import sys
import time
from collections import Counter

import spacy
from spacy.language import Language
from threadpoolctl import threadpool_limits

from spacy_semisrl.corpus.parsing import is_ours

from workload import seeds, sentences

ROUNDS = 3
COMPONENTS = (
    ("frame_identifier", "role_labeler"),
    ("role_projector",),
    ("argument_extractor",),
)


def seconds_by_component(nlp: Language, texts: list[str], batched: bool) -> Counter[str]:
    seconds: Counter[str] = Counter()
    for batch in [texts] if batched else [[text] for text in texts]:
        start = time.process_time()
        docs = list(map(nlp.make_doc, batch))
        seconds["tokenizer"] += time.process_time() - start
        for name, component in nlp.pipeline:
            start = time.process_time()
            docs = list(component.pipe(docs, batch_size=256) if batched else map(component, docs))
            seconds[name] += time.process_time() - start
    return seconds


def report(nlp: Language, texts: list[str]) -> None:
    names = [name for name in nlp.pipe_names if is_ours(nlp, name)]
    found = sum(len(doc._.frames or doc._.predicates) for doc in nlp.pipe(texts))
    shares = []
    for batched in (True, False):
        seconds = sum((seconds_by_component(nlp, texts, batched) for _ in range(ROUNDS)), Counter())
        ours = sum(seconds[name] for name in names)
        shares.append(f"{ours / (seconds.total() - ours):+10.1%}")
    print(f"{' + '.join(names):32}", *shares, f"{found / len(texts):20.1f}")


def main() -> None:
    logging.getLogger("spacy_semisrl").setLevel(logging.ERROR)
    print("components                         nlp.pipe  nlp(text)  frames per sentence")
    for pipeline in sys.argv[1:]:
        report(spacy.load(pipeline), sentences(300))
    for names in () if sys.argv[1:] else COMPONENTS:
        nlp = spacy.load("en_core_web_md")
        for name in names:
            config = {"find_frames": False} if name == "role_labeler" else {}
            component = nlp.add_pipe(name, config=config)
            if name != "argument_extractor":
                component.initialize(nlp=nlp, seeds=seeds())
        report(nlp, sentences(1000))


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
