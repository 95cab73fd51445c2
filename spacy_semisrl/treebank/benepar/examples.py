"""Training examples for benepar: making them from trees, batching them, and their loss."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np
import torch
from spacy.training.batchers import minibatch_by_words
from torch import Tensor

from ...util.diagnostics import Diagnostics
from ...util.errors import SemisrlError
from ..tree import Tree
from .chart import Ints, marginals, span_index
from .labels import backoff_labels, most_common_labels, spans_of, to_label_vocab
from .network import ParserInput, encode, new_network, span_scores
from .parser import Benepar, input_from_tree
from .settings import TAGS, Settings

WORDS_PER_STEP = 400

# spaCy's batcher stops before the sentence that would pass its limit, so leave room for one.
_BATCH_LIMIT = WORDS_PER_STEP + 30
_MAX_WORDS = 200
_NO_TAG = -100


class ParserExample(NamedTuple):
    """One training sentence. `spans` has a row of span index and label id for each gold span."""

    sentence: ParserInput
    spans: Ints
    tags: list[int]


def initialize_model(
    trees: Sequence[Tree], settings: Settings
) -> tuple[Benepar, list[ParserExample]]:
    """Return an untrained model for the labels of these trees, and the trees as examples."""
    spans = list(map(spans_of, trees))
    labels = most_common_labels(span.label for tree_spans in spans for span in tree_spans)
    if not labels:
        raise SemisrlError(f"{trees[0].origin}: the training trees have no phrases")
    label_ids = {label: number for number, label in enumerate(labels)}
    for label in {span.label for tree_spans in spans for span in tree_spans}.difference(labels):
        known = (backoff for backoff in backoff_labels(label) if backoff in labels)
        label_ids[label] = next(map(label_ids.__getitem__, known), -1)
    sentences = [input_from_tree(tree, settings.input == TAGS) for tree in trees]
    gold_spans = []
    has_root = True
    for sentence, tree_spans in zip(sentences, spans, strict=True):
        length = len(sentence.words)
        pairs = [
            (span_index(start, end, length), label_ids[label]) for start, end, label in tree_spans
        ]
        gold_spans.append(
            np.array([pair for pair in pairs if pair[1] >= 0], np.int64).reshape(-1, 2)
        )
        has_root &= span_index(0, length, length) in gold_spans[-1][:, 0]
    tags = [[word.label for word in tree.words()] for tree in trees]
    words = {word for sentence in sentences for word in sentence.words}
    network = new_network(settings, words, set().union(*tags), to_label_vocab(labels), has_root)
    roots = Counter(tree.root.label if tree.has_virtual_root else None for tree in trees)
    model = Benepar(network, labels, settings.input == TAGS, roots.most_common(1)[0][0])

    examples, diagnostics = [], Diagnostics(shown=3)
    for tree, sentence, gold, tree_tags in zip(trees, sentences, gold_spans, tags, strict=True):
        whole, *rest = model.split_to_fit(sentence)
        if rest or len(tree_tags) > _MAX_WORDS:
            diagnostics.add("Not trained on, as they are too long", tree.origin)
        else:
            examples.append(
                ParserExample(whole, gold, [network.tag_vocab[tag] for tag in tree_tags])
            )
    diagnostics.report()
    if not examples:
        raise SemisrlError(f"{trees[0].origin}: no training tree has {_MAX_WORDS} words or fewer")
    return model, examples


def training_batches(examples: Sequence[ParserExample], seed: int) -> Iterator[list[ParserExample]]:
    """Yield shuffled batches of sentences of similar length, epoch after epoch without end.

    The batches depend only on the seed and the sentence lengths, so all variants of a treebank are
    trained on the same ones.
    """

    def length(example: ParserExample) -> int:
        return len(example.tags)

    for epoch in count():
        rng = random.Random(f"{seed} {epoch}")
        # The noise in the lengths gives each epoch different batches.
        ordered = sorted(examples, key=lambda example: length(example) * rng.uniform(1, 1.2))
        epoch_batches = list(minibatch_by_words(ordered, _BATCH_LIMIT, get_length=length))
        rng.shuffle(epoch_batches)
        yield from epoch_batches


def compute_loss(model: Benepar, batch: Sequence[ParserExample]) -> Tensor:
    """Return the negative log-likelihood of the batch's trees, plus the tagging loss if any.

    Unlike benepar's margin loss, this makes the scores of parses true log-probabilities.
    """
    network, lengths = model.network, np.array([len(example.tags) for example in batch])
    vectors = encode(network, [example.sentence for example in batch])
    scores = span_scores(network, vectors, lengths.tolist())
    span_totals = scores.logsumexp(-1)
    probabilities, log_partitions = marginals(
        span_totals.detach().double().cpu().numpy(), lengths, model.has_root
    )
    # The log partition function is computed outside torch. This term has its value, and also its
    # gradient, which is the span marginals.
    gradient = torch.from_numpy(probabilities).to(span_totals)
    loss = ((span_totals - span_totals.detach()) * gradient).sum() + log_partitions.sum()
    sizes = lengths * (lengths + 1) // 2
    offsets = sizes.cumsum() - sizes
    gold = np.vstack(
        [np.add(example.spans, (offset, 0)) for example, offset in zip(batch, offsets, strict=True)]
    )
    loss = loss - scores[tuple(torch.from_numpy(gold.T))].sum()
    if network.f_tag is None:
        return loss
    tags = torch.full(vectors.shape[:2], _NO_TAG)
    for row, example in zip(tags, batch, strict=True):
        row[1 : len(example.tags) + 1] = torch.tensor(example.tags)
    tag_logits = network.f_tag(vectors).flatten(0, 1).float()
    tag_loss = torch.nn.functional.cross_entropy(
        tag_logits, tags.flatten().to(tag_logits.device), ignore_index=_NO_TAG, reduction="sum"
    )
    return loss + network.tag_loss_scale * tag_loss
