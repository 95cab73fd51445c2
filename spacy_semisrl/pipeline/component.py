"""What our components share: batching, a scheme, and a stored state that holds no code."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Self

import srsly
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from spacy.util import minibatch
from spacy.vocab import Vocab

from ..errors import SemisrlError, check_version
from ..syntax.scheme import AUTO, DependencyScheme, check_scheme_name

VERSION = 4

_STATE_FILE = "state.msgpack"


class Component(Pipe):
    """A subclass has `predict`, which changes no Doc, and `set_annotations`, as spaCy's have."""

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

    def __call__(self, doc: Doc) -> Doc:
        self.set_annotations([doc], self.predict([doc]))
        return doc

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        for docs in minibatch(stream, batch_size):
            try:
                self.set_annotations(docs, self.predict(docs))
            except Exception as error:
                self.get_error_handler()(self.name, self, docs, error)
            else:
                yield from docs

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return srsly.msgpack_dumps({"version": VERSION, **self._to_state()})

    def from_bytes(self, content: bytes, *, exclude: Iterable[str] = ()) -> Self:
        try:
            state = srsly.msgpack_loads(content)
            check_version(f"the stored {self.name}", state["version"], VERSION)
            self._from_state(state)
        except SemisrlError:
            raise
        except (ValueError, KeyError, TypeError) as error:
            raise SemisrlError(
                f"the stored {self.name} is damaged, or its config was changed: {error!r}"
            ) from None
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(parents=True, exist_ok=True)
        Path(path, _STATE_FILE).write_bytes(self.to_bytes())

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        return self.from_bytes(Path(path, _STATE_FILE).read_bytes())

    def _to_state(self) -> dict[str, Any]:
        return {"scheme": self.scheme and self.scheme.to_state()}

    def _from_state(self, state: dict[str, Any]) -> None:
        self.scheme = state["scheme"] and DependencyScheme(**state["scheme"])
