"""The frames and roles of uses, from a labeler and an identifier that are in no pipeline."""

from collections.abc import Sequence

from spacy.vocab import Vocab

from ..defaults import IDENTIFIER_C
from ..diagnostics import Diagnostics
from ..frames import Frame
from ..syntax.examples import TrainingSet
from ..syntax.lexicon import PredicateInstance
from .svm.classifier import RoleClassifier
from .svm.frames import Identifier
from .svm.roles import Labeler


class Guesser:
    def __init__(
        self, vocab: Vocab, classifier: RoleClassifier, seeds: TrainingSet, spans: str | None
    ) -> None:
        self.identifier = Identifier.fit(vocab, seeds, C=IDENTIFIER_C, inherited=True)
        self.labeler = None
        if any(role.spans for s in (*seeds.examples, *seeds.background) for role in s.frame.roles):
            # What the seeds fail to teach is for `train` to report.
            self.labeler = Labeler.fit(
                classifier,
                seeds.with_roles(),
                Diagnostics(),
                spans=spans,
                inherited=True,
                cross_validate=False,
            )

    def frames(
        self, instances: Sequence[PredicateInstance], names: Sequence[str | None]
    ) -> list[Frame]:
        """A use with no name must be of a predicate that the identifier knows."""
        unnamed = [
            instance for instance, name in zip(instances, names, strict=True) if name is None
        ]
        found = iter(self.identifier.identify(unnamed, [False] * len(unnamed)))
        targets = [
            (instance.tree, instance.target, name or next(found)[0])
            for instance, name in zip(instances, names, strict=True)
        ]
        answers = self.labeler.roles(targets) if self.labeler else [None] * len(instances)
        return [
            Frame(
                name,
                instance.pieces,
                roles or (),
                lemma=str(instance.predicate),
                roles_known=roles is not None,
            )
            for instance, (_, _, name), roles in zip(instances, targets, answers, strict=True)
        ]
