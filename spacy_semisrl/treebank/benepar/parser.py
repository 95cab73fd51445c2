"""Parsing with a benepar model."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from benepar.parse_chart import ChartParser
from benepar.ptb_unescape import guess_space_after, ptb_unescape
from spacy.training.batchers import minibatch_by_padded_size
from spacy.util import minibatch

from ...util.diagnostics import Diagnostics
from ...util.errors import SemisrlError
from ..node import Node
from ..parses import Parse, bare
from ..tree import VIRTUAL_ROOT, Tree
from .chart import best_spans, marginals
from .labels import LabelledSpan, SpanLabel, nodes_of
from .network import ParserInput, encode, span_scores

_MAX_WORDS = 510
_MAX_WORD_LENGTH = 50
# Word pieces are counted word by word. The count in context may differ, so leave a margin.
_USABLE_PIECE_SHARE = 0.9
_SENTENCES_PER_CHUNK = 1_000
_WORDS_PER_BATCH = 1_000
_SPANS_PER_BATCH = 30_000


class SpanParse(NamedTuple):
    """The predicted spans and tags of one sentence.

    `tags` is empty if the model has no tagger. `parts` is the number of parts that the sentence was
    split into to fit the model.
    """

    spans: list[LabelledSpan]
    tags: list[str]
    logprob: float
    parts: int = 1


@dataclass
class Benepar:
    """A benepar network with its span labels, as a parser.

    `reads_tags` says that its input is tags instead of words. `root` is the label of the training
    trees' virtual root, or None if they had none.
    """

    network: ChartParser
    labels: list[SpanLabel]
    reads_tags: bool
    root: str | None
    workers: int | None = None
    _piece_counts: dict[str, int] = field(default_factory=dict, repr=False)

    @property
    def has_root(self) -> bool:
        """Whether every parse has one phrase over the whole sentence."""
        return bool(self.network.decoder.force_root_constituent)

    def parse(self, trees: Sequence[Tree]) -> Iterator[Parse]:
        """Yield the best parse of each tree's words or tags, in order. Words keep their tags."""
        diagnostics = Diagnostics()
        for batch in minibatch(trees, _SENTENCES_PER_CHUNK):
            predictions = self.predict([input_from_tree(tree, self.reads_tags) for tree in batch])
            for tree, prediction in zip(batch, predictions, strict=True):
                if prediction.parts > 1:
                    diagnostics.add(
                        "Parsed in parts, as they are too long for the model", tree.origin
                    )
                tops = nodes_of(list(map(bare, tree.words())), prediction.spans)
                if self.root is None and len(tops) == 1:
                    root = tops[0]
                else:
                    root = Node(VIRTUAL_ROOT if self.root is None else self.root, tops)
                yield Parse(replace(tree, root=root), prediction.logprob)
        diagnostics.report()

    def predict(self, sentences: Sequence[ParserInput]) -> list[SpanParse]:
        """Return the best spans and tags of each sentence. No sentence may be empty."""
        parts = [self.split_to_fit(sentence) for sentence in sentences]
        all_parts = [part for sentence_parts in parts for part in sentence_parts]
        by_index: dict[int, SpanParse] = {}
        with torch.no_grad(), torch_threads(self.workers):
            self.network.eval()
            for batch in _batches(all_parts):
                indices, inputs = zip(*batch, strict=True)
                by_index.update(zip(indices, self._decode(inputs), strict=True))
        predictions = (by_index[index] for index in range(len(all_parts)))
        return [
            _join_parts([(part, next(predictions)) for part in sentence_parts])
            for sentence_parts in parts
        ]

    def split_to_fit(self, sentence: ParserInput) -> list[ParserInput]:
        """Split a sentence into parts that fit the model, at punctuation if possible."""
        words = [word[:_MAX_WORD_LENGTH] for word in sentence.words]
        piece_counts = self._count_pieces(words)
        # The tokenizer drops some characters, but benepar needs at least one piece for each word.
        words = [word if count else "?" for word, count in zip(words, piece_counts, strict=True)]
        offsets = np.cumsum([0, *(count or 1 for count in piece_counts)])
        parts, start = [], 0
        while start < len(words):
            end = int(offsets.searchsorted(offsets[start] + self._max_pieces, "right")) - 1
            end = max(start + 1, min(end, start + self._max_words))
            if end < len(words):
                second_half = range(end, (start + end) // 2, -1)
                end = next(
                    (cut for cut in second_half if not any(map(str.isalnum, words[cut - 1]))), end
                )
            parts.append(ParserInput(words[start:end], sentence.spaces[start:end]))
            start = end
        return parts

    def _count_pieces(self, words: list[str]) -> list[int]:
        """Return the number of word pieces of each word, which is 1 if there is no encoder."""
        if self.network.pretrained_model is None:
            return [1] * len(words)
        if len(self._piece_counts) > 100_000:
            self._piece_counts.clear()
        if new_words := list(set(words).difference(self._piece_counts)):
            # A space before a word may change its pieces.
            unspaced, spaced = (
                self.network.retokenizer.tokenizer(texts, add_special_tokens=False)["input_ids"]
                for texts in (new_words, [f" {word}" for word in new_words])
            )
            for word, unspaced_ids, spaced_ids in zip(new_words, unspaced, spaced, strict=True):
                self._piece_counts[word] = len(unspaced_ids) and max(
                    len(unspaced_ids), len(spaced_ids)
                )
        return [self._piece_counts[word] for word in words]

    @cached_property
    def _max_words(self) -> int:
        """The longest input in words that the position embeddings allow."""
        positions = self.network.add_timing
        return min(_MAX_WORDS, len(positions.timing_table) - 2) if positions else _MAX_WORDS

    @cached_property
    def _max_pieces(self) -> int:
        """The longest input in word pieces that is passed to the pretrained encoder."""
        if self.network.pretrained_model is None:
            return _MAX_WORDS
        limit = self.network.retokenizer.tokenizer.model_max_length
        positions = getattr(self.network.pretrained_model.config, "max_position_embeddings", limit)
        return int(_USABLE_PIECE_SHARE * min(limit, positions, 4 * _MAX_WORDS)) - 2

    def _decode(self, sentences: Sequence[ParserInput]) -> Iterator[SpanParse]:
        """Run the network on one batch, and yield each sentence's best tree."""
        lengths = [len(sentence.words) for sentence in sentences]
        vectors = encode(self.network, sentences)
        scores = span_scores(self.network, vectors, lengths)
        best_scores, labels = (column.cpu().numpy() for column in scores.max(-1))
        span_totals = scores.logsumexp(-1).double().cpu().numpy()
        log_partitions = marginals(span_totals, np.array(lengths), self.has_root)[1]
        tagger, first = self.network.f_tag, 0
        tags = tagger(vectors).argmax(-1).tolist() if tagger else [[] for _ in sentences]
        for length, log_partition, tag_ids in zip(
            lengths, log_partitions.tolist(), tags, strict=True
        ):
            rows = slice(first, first := first + length * (length + 1) // 2)
            spans = best_spans(best_scores[rows].astype(np.float64), length, self.has_root)
            chosen = map(self.labels.__getitem__, labels[rows][spans[:, 2]].tolist())
            tree_score = float(best_scores[rows][spans[:, 2]].sum(dtype=np.float64))
            yield SpanParse(
                list(map(LabelledSpan, spans[:, 0].tolist(), spans[:, 1].tolist(), chosen)),
                [self.network.tag_from_index[tag] for tag in tag_ids[1 : length + 1]],
                min(0.0, tree_score - log_partition),
            )


def input_from_tree(tree: Tree, reads_tags: bool) -> ParserInput:
    """Return the network's input for a tree: its words, or its tags if `reads_tags`."""
    words = [word.label if reads_tags else str(word.word) for word in tree.words()]
    return input_from_words(words, guess_space_after(words), reads_tags)


def input_from_words(words: list[str], spaces: list[bool], are_tags: bool) -> ParserInput:
    """Return the network's input, with quotes, dashes and brackets normalised as benepar does."""
    return ParserInput(words if are_tags else ptb_unescape(words), spaces)


def choose_device(gpu_id: int | None) -> torch.device:
    """Return the device for a GPU id: the CPU for -1, and for None the first GPU, if any."""
    count = torch.cuda.device_count()
    if gpu_id is not None and gpu_id >= count:
        raise SemisrlError(f"--gpu-id is {gpu_id}, but torch finds {count or 'no'} GPUs")
    number = (0 if count else -1) if gpu_id is None else gpu_id
    return torch.device("cpu" if number < 0 else f"cuda:{number}")


@contextmanager
def torch_threads(count: int | None) -> Iterator[None]:
    """Set the number of torch's threads within a block. None leaves it unchanged."""
    previous = torch.get_num_threads()
    torch.set_num_threads(count or previous)
    try:
        yield
    finally:
        torch.set_num_threads(previous)


def _batches(sentences: list[ParserInput]) -> Iterable[list[tuple[int, ParserInput]]]:
    """Batch sentences of similar length, each with its index, to bound the memory needed."""

    def size(item: tuple[int, ParserInput]) -> float:
        """Return a sentence's words, or more if its spans would fill a batch sooner."""
        words = len(item[1].words)
        return max(words, words**2 / 2 * _WORDS_PER_BATCH / _SPANS_PER_BATCH)

    return minibatch_by_padded_size(
        enumerate(sentences), _WORDS_PER_BATCH, buffer=len(sentences), get_length=size
    )


def _join_parts(parts: list[tuple[ParserInput, SpanParse]]) -> SpanParse:
    """Join the predictions for the parts of a sentence into one."""
    spans, tags, logprob, offset = [], [], 0.0, 0
    for part, prediction in parts:
        spans += [
            LabelledSpan(offset + start, offset + end, label)
            for start, end, label in prediction.spans
        ]
        tags += prediction.tags
        logprob += prediction.logprob
        offset += len(part.words)
    return SpanParse(spans, tags, logprob, len(parts))
