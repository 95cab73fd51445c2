"""A linear-chain CRF over BIO tags, whose only transition is that I continues its own label."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...util.compilation import compiled
from ..arrays import Floats, Ints
from ..batch import CandidateBatch

_MAX_LOGIT = 30.0


@dataclass(frozen=True)
class TagBatch(CandidateBatch):
    """A batch of the task "tags", in which a decision tags a run of words with a target's roles.

    A word has two rows: the first begins a span, and the second continues one. A word that takes
    no label is outside all spans.
    """

    def probabilities(self, logits: Floats) -> Floats:
        scores = np.exp(logits.clip(-_MAX_LOGIT, _MAX_LOGIT), dtype=np.float32)
        _forward_backward(scores, self.cell_starts, self.widths)
        return scores

    def likely_spans(self, logits: Floats, lowest: float) -> tuple[Ints, Floats]:
        """Return the labelled spans whose probability is at least `lowest`, with those.

        A span is a row of its decision, its label's index, and its first and last word, which are
        counted within the decision.
        """
        return _likely_spans(self.probabilities(logits), self.cell_starts, self.widths, lowest)


@compiled(nogil=True)
def _forward_backward(scores: Floats, starts: Ints, widths: Ints) -> None:
    """Turn exponentiated logits into marginal probabilities in place."""
    for number, width in enumerate(widths):
        if not width:
            continue
        tags = scores[starts[number] : starts[number + 1]].reshape(-1, 2, width)
        # The forward weights are scaled to a sum of 1 at each word.
        forward, scales = np.empty(tags.shape), np.ones(len(tags))
        in_span = np.zeros(width)
        for word in range(len(tags)):
            for label in range(width):
                forward[word, 0, label] = tags[word, 0, label]
                forward[word, 1, label] = tags[word, 1, label] * in_span[label]
                in_span[label] = forward[word, 0, label] + forward[word, 1, label]
                scales[word] += in_span[label]
            in_span /= scales[word]
        # The weight of all later words after one that is outside, and after one in each span
        outside, inside = 1.0, np.ones(width)
        for word in range(len(tags) - 1, -1, -1):
            scale = 1 / scales[word]
            for label in range(width):
                outside += tags[word, 0, label] * inside[label]
            outside *= scale
            for label in range(width):
                after = inside[label] * scale
                inside[label] = outside + tags[word, 1, label] * after
                tags[word, 0, label] = forward[word, 0, label] * after
                tags[word, 1, label] = forward[word, 1, label] * after


@compiled(nogil=True)
def _likely_spans(marginals: Floats, starts: Ints, widths: Ints, lowest: float) -> Any:
    spans, probabilities = [], []
    for number, width in enumerate(widths):
        if not width:
            continue
        tags = marginals[starts[number] : starts[number + 1]].reshape(-1, 2, width)
        for first in range(len(tags)):
            for label in range(width):
                # The chance of a span from `first` to at least `last`
                last, reaching = first, min(np.float64(tags[first, 0, label]), 1.0)
                while reaching >= lowest:
                    going_on = 0.0
                    if last + 1 < len(tags):
                        going_on = min(tags[last + 1, 1, label] / tags[last, :, label].sum(), 1.0)
                    if reaching * (1 - going_on) >= lowest:
                        spans.extend([number, label, first, last])
                        probabilities.append(reaching * (1 - going_on))
                    last, reaching = last + 1, reaching * going_on
    return np.array(spans, np.int64).reshape(-1, 4), np.array(probabilities, np.float32)
