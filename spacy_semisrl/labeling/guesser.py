"""The frames and roles of uses, from a labeler and an identifier that are in no pipeline."""

from collections.abc import Sequence

from spacy.vocab import Vocab

from ..defaults import IDENTIFIER_C
from ..frames import Frame
from ..notes import Notes
from ..syntax.lexicon import Use
from ..syntax.seeds import Seeds
from .classifier import RoleClassifier
from .identifier import Identifier
from .labeler import Labeler


class Guesser:
    def __init__(
        self, vocab: Vocab, classifier: RoleClassifier, seeds: Seeds, spans: str | None
    ) -> None:
        self.identifier = Identifier.fit(vocab, seeds, C=IDENTIFIER_C, inherited=True)
        self.labeler = None
        if any(role.spans for s in (*seeds.items, *seeds.background) for role in s.frame.roles):
            # What the seeds fail to teach is for `train` to report.
            self.labeler = Labeler.fit(
                classifier,
                seeds.with_roles(),
                Notes(),
                spans=spans,
                inherited=True,
                cross_validate=False,
            )

    def frames(self, uses: Sequence[Use], names: Sequence[str | None]) -> list[Frame]:
        """A use with no name must be of a predicate that the identifier knows."""
        unnamed = [use for use, name in zip(uses, names, strict=True) if name is None]
        found = iter(self.identifier.identify(unnamed, [False] * len(unnamed)))
        targets = [
            (use.tree, use.target, name or next(found)[0])
            for use, name in zip(uses, names, strict=True)
        ]
        answers = self.labeler.roles(targets) if self.labeler else [None] * len(uses)
        return [
            Frame(
                name,
                use.pieces,
                roles or (),
                lemma=str(use.predicate),
                roles_known=roles is not None,
            )
            for use, (_, _, name), roles in zip(uses, targets, answers, strict=True)
        ]
