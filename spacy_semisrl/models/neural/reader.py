"""`semisrl.Reader.v1`: a question-answering encoder, which runs on ONNX Runtime in int8."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from ...util.errors import SemisrlError
from ..arrays import Floats, Ints
from ..text import Target, TextBatch
from .passages import Passage, passage_around, pieces_of, sentence_parts, tokenizer_from

DEFAULT_READER = "deepset/tinyroberta-squad2"

_MIN_WINDOW = 64
_MAX_QUOTED, _MAX_DESCRIBED = 60, 100


def question_for(word: str, role: str, description: str = "") -> str:
    """Return the start of a role's question, such as "Who is the data owner (who keeps it)"."""
    name = re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", role).strip().lower() or role
    explained = f" ({description[:_MAX_DESCRIBED].rstrip('. ')})" if description else ""
    return f"{word} is the {name}{explained}"


def about(question: str, target: Target) -> str:
    """Return a role's question for one target, as in `Who is the victim in "stole"?`."""
    quoted = " ".join(target.tree.doc[word].text for word in target.words)
    return f'{question} in "{quoted[:_MAX_QUOTED]}"?'


@dataclass
class Reader:
    """Answers questions about a sentence, and gives its words vectors. It needs no torch.

    Attributes:
        name: The name or the folder of the Hugging Face model that training starts from.
        window: The most word pieces of a question with its passage.
        steps: The batches of fine-tuning. By default they grow with the annotations.
        learn_rate: The highest rate of fine-tuning.
        graph: The fine-tuned network in ONNX, or nothing before training.
        tokenizer: Its tokenizer, in the JSON of the library tokenizers.
        questions: The question for each role of each frame. A role with none is not asked.
        source: The pretrained model's name and licence, as a pipeline's meta lists them.
    """

    name: str
    window: int
    steps: int | None
    learn_rate: float
    graph: bytes = field(default=b"", repr=False)
    tokenizer: str = field(default="", repr=False)
    questions: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    source: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.window < _MIN_WINDOW or self.learn_rate <= 0 or (self.steps or 0) < 0:
            raise SemisrlError(
                f"a reader needs a window of at least {_MIN_WINDOW}, a learn_rate above 0, and "
                f"steps that are not negative; it got {self.window}, {self.learn_rate} and "
                f"{self.steps}"
            )

    def answer(self, text: TextBatch, target: Target, role: str) -> tuple[Passage, Floats]:
        """Ask for a target's role.

        Returns:
            The words that were read, and two logits for each: that an answer starts there, and
            that it ends there. A span's sum of these is its log odds against no answer at all.
        """
        passage = passage_around(text, target)
        question = about(self.questions[target.frame][role], target)
        pieces = pieces_of(self._tokenizer, passage, question)
        logits = self._run("answers", pieces.ids, pieces.types)
        edges = np.column_stack([logits[pieces.firsts, 0], logits[pieces.lasts, 1]]) - logits[0]
        edges[~pieces.is_read] = -np.inf
        return passage, edges

    def word_vectors(self, text: TextBatch, words: Ints) -> Floats:
        """Return the vectors of some words of the text, whose sentences are each read once."""
        order = np.argsort(words, kind="stable")
        blocks, ascending = [], words[order]
        for start, passage in sentence_parts(text, ascending):
            pieces = pieces_of(self._tokenizer, passage)
            vectors = self._run("vectors", pieces.ids, pieces.types)
            own = ascending[slice(*ascending.searchsorted([start, start + len(passage.words)]))]
            own = own - start
            blocks.append((vectors[pieces.firsts[own]] + vectors[pieces.lasts[own]]) / 2)
        return np.concatenate(blocks)[np.argsort(order)]

    def _run(self, output: str, ids: Ints, types: Ints) -> Floats:
        # One at a time, since int8 is scaled to a whole batch, whose texts would change each other.
        given = {"pieces": ids[None], "types": types[None]}
        inputs = {wanted.name: given[wanted.name] for wanted in self._session.get_inputs()}
        return self._session.run([output], inputs)[0][0]

    @cached_property
    def _session(self) -> Any:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        # As spaCy's own components, it takes one core. Threads would not survive a fork.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        # On a CPU, the fused kernel is several times slower than its parts.
        slower = {"SkipLayerNormFusion"}
        providers = ["CPUExecutionProvider"]
        return onnxruntime.InferenceSession(
            self.graph, options, providers, disabled_optimizers=slower
        )

    @cached_property
    def _tokenizer(self) -> Any:
        return tokenizer_from(self.tokenizer)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    def to_state(self) -> dict[str, Any]:
        """Return all that was learned."""
        return {name: getattr(self, name) for name in ("graph", "tokenizer", "questions", "source")}

    def with_state(self, state: Mapping[str, Any]) -> "Reader":
        """Return a reader with these settings, and with what `to_state` returned."""
        return Reader(self.name, self.window, self.steps, self.learn_rate, **state)
