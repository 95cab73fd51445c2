"""`semisrl.Reader.v1`: a question-answering encoder, which runs on ONNX Runtime in int8."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from spacy.util import minibatch

from ...util.errors import SemisrlError
from ..arrays import Floats, Ints
from ..text import Target, TextBatch
from .passages import Passage, Pieces, pieces_of, sentence_parts, tokenizer_from

DEFAULT_READER = "deepset/tinyroberta-squad2"

_LEARNED = "graphs", "tokenizer", "questions", "columns", "source"
_MIN_WINDOW = 64
_MAX_DESCRIBED = 100
# A larger batch no longer fits in a processor's cache.
_PIECES_AT_ONCE = 256


def in_words(name: str) -> str:
    """Return the name of a frame or a role as words: "data owner" for Data_Owner or DataOwner."""
    return re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", name).strip().lower() or name


def question_for(word: str, role: str, description: str = "") -> str:
    """Return a role's question, such as "Who is the data owner (who keeps it)?"."""
    explained = f" ({description[:_MAX_DESCRIBED].rstrip('. ')})" if description else ""
    return f"{word} is the {in_words(role)}{explained}?"


class Query(NamedTuple):
    """A target's role, and the words in which to look for its fillers."""

    target: Target
    role: str
    passage: Passage


@dataclass
class Reader:
    """Answers questions about a sentence, and gives its words vectors. It needs no torch.

    Attributes:
        name: The name or the folder of the Hugging Face model that training starts from.
        window: The most word pieces of a question with its passage.
        steps: The batches of fine-tuning. By default they grow with the annotations.
        learn_rate: The highest rate of fine-tuning.
        graphs: The fine-tuned network in ONNX, by the name of each part's output. Its lower half
            gives "vectors", and the upper half turns those into "answers".
        tokenizer: Its tokenizer, in the JSON of the library tokenizers.
        questions: The question for each role of each frame. A role with none is not asked.
        columns: The column of the answers that has each role. If there are any, a frame's roles
            share one question, which is its name. Otherwise the one column answers any question.
        source: The pretrained model's name and licence, as a pipeline's meta lists them.
    """

    name: str
    window: int
    steps: int | None
    learn_rate: float
    graphs: Mapping[str, bytes] = field(default_factory=dict, repr=False)
    tokenizer: str = field(default="", repr=False)
    questions: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    columns: Mapping[str, int] = field(default_factory=dict)
    source: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.window < _MIN_WINDOW or self.learn_rate <= 0 or (self.steps or 0) < 0:
            raise SemisrlError(
                f"a reader needs a window of at least {_MIN_WINDOW}, a learn_rate above 0, and "
                f"steps that are not negative; it got {self.window}, {self.learn_rate} and "
                f"{self.steps}"
            )

    def answers(self, queries: Sequence[Query]) -> list[Floats]:
        """Ask for each query's role.

        Returns:
            Two logits for each word of each passage: that an answer starts there, and that it ends
            there. A span's sum of these is its log odds against no answer at all.
        """
        sharing: dict[tuple[Passage, str, tuple[int, ...]], list[int]] = {}
        for number, (target, role, passage) in enumerate(queries):
            asked = passage, self.questions[target.frame][role], target.words
            sharing.setdefault(asked, []).append(number)
        inputs = [pieces_of(self._tokenizer, *asked) for asked in sharing]
        numbers = list(sharing.values())
        found: dict[int, Floats] = {}
        for at, logits in self._outputs(inputs, ("vectors", "answers")):
            pieces = inputs[at]
            columns = [self.columns.get(queries[number].role, 0) for number in numbers[at]]
            own = logits[:, columns].swapaxes(0, 1)
            edges = np.stack([own[:, pieces.firsts, 0], own[:, pieces.lasts, 1]], axis=2)
            edges[:, ~pieces.is_read] = -np.inf
            found.update(zip(numbers[at], edges, strict=True))
        return [found[number] for number in range(len(queries))]

    def word_vectors(
        self, text: TextBatch, words: Ints, reduce: Callable[[Floats], Floats] = np.asarray
    ) -> Floats:
        """Return the vectors of some words of the text, whose sentences are each read once.

        `reduce` turns those of each sentence into what is kept, so that long texts fit in memory.
        """
        order = np.argsort(words, kind="stable")
        ascending, blocks = words[order], {}
        parts = list(sentence_parts(text, ascending))
        inputs = [pieces_of(self._tokenizer, passage) for _, passage in parts]
        for number, vectors in self._outputs(inputs, ("vectors",)):
            (start, passage), pieces = parts[number], inputs[number]
            bounds = ascending.searchsorted([start, start + len(passage.words)])
            own = ascending[slice(*bounds)] - start
            blocks[number] = reduce((vectors[pieces.firsts[own]] + vectors[pieces.lasts[own]]) / 2)
        return np.concatenate([blocks[number] for number in range(len(parts))])[np.argsort(order)]

    def _outputs(
        self, inputs: Sequence[Pieces], graphs: Sequence[str]
    ) -> Iterator[tuple[int, Floats]]:
        """Run the graphs in turn, and yield the index of each input with the last one's output."""
        # Only inputs of one length go together. Padding would cost time, and change the rounding.
        lengths = [len(pieces.ids) for pieces in inputs]
        order = sorted(range(len(inputs)), key=lengths.__getitem__)
        for length, alike in groupby(order, lengths.__getitem__):
            for numbers in minibatch(alike, max(_PIECES_AT_ONCE // length, 1)):
                known = {
                    "pieces": np.stack([inputs[number].ids for number in numbers]),
                    "types": np.stack([inputs[number].types for number in numbers]),
                }
                for name in graphs:
                    session = self._sessions[name]
                    given = {wanted.name: known[wanted.name] for wanted in session.get_inputs()}
                    [known[name]] = session.run([name], given)
                yield from zip(numbers, known[graphs[-1]], strict=True)

    @cached_property
    def _sessions(self) -> dict[str, Any]:
        return {name: session_for(graph) for name, graph in self.graphs.items()}

    @cached_property
    def _tokenizer(self) -> Any:
        return tokenizer_from(self.tokenizer)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    def to_state(self) -> dict[str, Any]:
        """Return all that was learned."""
        return {name: getattr(self, name) for name in _LEARNED}

    def with_state(self, state: Mapping[str, Any]) -> "Reader":
        """Return a reader with these settings, and with what `to_state` returned."""
        return replace(self, **{name: state[name] for name in _LEARNED})


def session_for(graph: bytes) -> Any:
    """Load a graph into ONNX Runtime."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    # As spaCy's own components, it takes one core. Threads would not survive a fork.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    # On a CPU, the fused kernel is several times slower than its parts.
    slower = {"SkipLayerNormFusion"}
    providers = ["CPUExecutionProvider"]
    return onnxruntime.InferenceSession(graph, options, providers, disabled_optimizers=slower)
