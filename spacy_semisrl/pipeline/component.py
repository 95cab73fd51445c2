"""What our components share: batching, and a dependency scheme."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from spacy.pipeline import Pipe
from spacy.tokens import Doc
from spacy.util import minibatch
from spacy.vocab import Vocab

from ..syntax.scheme import AUTO, DependencyScheme, check_scheme_name
from .language import wrap_language
from .storage import StoredState

wrap_language()


class Component(StoredState, Pipe):
    """The base of our components. As in spaCy's, only `set_annotations` changes a Doc.

    Args:
        vocab: The pipeline's vocabulary.
        name: The component's name in the pipeline.
        spans_key: The key of ``doc.spans`` to write to.
        scheme: The name or the file of a dependency scheme.
    """

    def __init__(self, vocab: Vocab, name: str, *, spans_key: str, scheme: str = AUTO) -> None:
        check_scheme_name(scheme)
        self.vocab = vocab
        self.name = name
        self.spans_key = spans_key
        # A scheme's file is read only when it is needed, as a stored pipeline has its own copy.
        self.scheme_name = scheme
        self.scheme: DependencyScheme | None = None

    def predict(self, docs: Sequence[Doc]) -> list[Any]:
        raise NotImplementedError

    def set_annotations(self, docs: Sequence[Doc], predictions: list[Any]) -> None:
        raise NotImplementedError

    def __call__(self, doc: Doc, **options: Any) -> Doc:
        """Annotate a Doc and return it. `options` go to `predict`."""
        self.set_annotations([doc], self.predict([doc], **options))
        return doc

    def pipe(
        self, stream: Iterable[Doc], *, batch_size: int = 128, **options: Any
    ) -> Iterator[Doc]:
        """Annotate and yield Docs, `batch_size` at a time. `options` go to `predict`."""
        for docs in minibatch(stream, batch_size):
            try:
                self.set_annotations(docs, self.predict(docs, **options))
            except Exception as error:
                self.get_error_handler()(self.name, self, docs, error)
            else:
                yield from docs

    def _to_state(self) -> dict[str, Any]:
        return {"scheme": self.scheme and self.scheme.to_state()}

    def _from_state(self, state: dict[str, Any]) -> None:
        self.scheme = state["scheme"] and DependencyScheme(**state["scheme"])
