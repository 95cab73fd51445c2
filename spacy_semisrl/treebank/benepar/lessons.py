"""Trees as batches to learn from, and their loss."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ...diagnostics import Diagnostics
from ...errors import SemisrlError
from ..tree import Tree
from .chart import Ints, marginals, place
from .labels import commonest, names_of, spans_of, stand_ins
from .network import Sentence, read, span_scores, untrained
from .parser import Benepar, sentence_of
from .settings import TAGS, Settings

WORDS_PER_STEP = 400

_MOST_WORDS = 200
_NO_TAG = -100


class Lesson(NamedTuple):
    """`spans` has the place and the label of each of the tree's."""

    sentence: Sentence
    spans: Ints
    tags: list[int]


def prepared(trees: Sequence[Tree], settings: Settings) -> tuple[Benepar, list[Lesson]]:
    """An untrained model for the labels of these trees, and the trees as it learns them."""
    spans = list(map(spans_of, trees))
    labels = commonest(span.label for own in spans for span in own)
    if not labels:
        raise SemisrlError(f"{trees[0].origin}: the training trees have no phrases")
    number_of = {label: number for number, label in enumerate(labels)}
    for label in {span.label for own in spans for span in own}.difference(labels):
        known = (its for its in stand_ins(label) if its in labels)
        number_of[label] = next(map(number_of.__getitem__, known), -1)
    sentences = [sentence_of(tree, settings.input == TAGS) for tree in trees]
    answers = []
    has_root = True
    for sentence, own in zip(sentences, spans, strict=True):
        length = len(sentence.words)
        pairs = [(place(start, end, length), number_of[label]) for start, end, label in own]
        answers.append(np.array([pair for pair in pairs if pair[1] >= 0], np.int64).reshape(-1, 2))
        has_root &= place(0, length, length) in answers[-1][:, 0]
    tags = [[word.label for word in tree.words()] for tree in trees]
    words = {word for sentence in sentences for word in sentence.words}
    network = untrained(settings, words, set().union(*tags), names_of(labels), has_root)
    roots = Counter(tree.root.label if tree.has_virtual_root else None for tree in trees)
    model = Benepar(network, labels, settings.input == TAGS, roots.most_common(1)[0][0])

    lessons, diagnostics = [], Diagnostics(shown=3)
    for tree, sentence, answer, own_tags in zip(trees, sentences, answers, tags, strict=True):
        whole, *rest = model.parts_of(sentence)
        if rest or len(own_tags) > _MOST_WORDS:
            diagnostics.add("Not trained on, as they are too long", tree.origin)
        else:
            lessons.append(Lesson(whole, answer, [network.tag_vocab[tag] for tag in own_tags]))
    diagnostics.report()
    if not lessons:
        raise SemisrlError(f"{trees[0].origin}: no training tree has {_MOST_WORDS} words or fewer")
    return model, lessons


def batches(lessons: Sequence[Lesson], seed: int) -> Iterator[list[Lesson]]:
    """Without end. They depend on the lengths alone, so variants of a treebank get the same."""
    for epoch in count():
        chance = random.Random(f"{seed} {epoch}")
        made: list[list[Lesson]] = [[]]
        words = 0
        for lesson in sorted(lessons, key=lambda its: len(its.tags) * chance.uniform(1, 1.2)):
            if words >= WORDS_PER_STEP:
                made.append([])
                words = 0
            made[-1].append(lesson)
            words += len(lesson.tags)
        chance.shuffle(made)
        yield from made


def loss_of(model: Benepar, batch: Sequence[Lesson]) -> Tensor:
    """Minus the log-probability of the trees and their tags."""
    network, lengths = model.network, np.array([len(lesson.tags) for lesson in batch])
    vectors = read(network, [lesson.sentence for lesson in batch])
    scores = span_scores(network, vectors, lengths.tolist())
    sums = scores.logsumexp(-1)
    shares, totals = marginals(sums.detach().double().cpu().numpy(), lengths, model.has_root)
    # This has the value of the log sums over all trees, and their gradient: the spans' shares.
    loss = ((sums - sums.detach()) * torch.from_numpy(shares).to(sums)).sum() + totals.sum()
    sizes = lengths * (lengths + 1) // 2
    firsts = sizes.cumsum() - sizes
    gold = np.vstack([np.add(its.spans, (at, 0)) for its, at in zip(batch, firsts, strict=True)])
    loss = loss - scores[tuple(torch.from_numpy(gold.T))].sum()
    if network.f_tag is None:
        return loss
    tags = torch.full(vectors.shape[:2], _NO_TAG)
    for row, lesson in zip(tags, batch, strict=True):
        row[1 : len(lesson.tags) + 1] = torch.tensor(lesson.tags)
    guesses = network.f_tag(vectors).flatten(0, 1).float()
    wrong = torch.nn.functional.cross_entropy(
        guesses, tags.flatten().to(guesses.device), ignore_index=_NO_TAG, reduction="sum"
    )
    return loss + network.tag_loss_scale * wrong
