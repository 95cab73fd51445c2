"""Making `nlp(text)` and `nlp.pipe` parse as `label` does.

The parser comes before our components, and spaCy gives a component no say in what happens there.
A component in front would be missing from stored pipelines and from users' own, and a factory
never learns of the pipeline to which a component is added with `source`. So three methods of
`Language` are wrapped once one of our components is made. For a pipeline in which none of them
runs, they do what they did.

Nor has a component a say in what `spacy train` saves, so its last step before saving is wrapped.
"""

from collections.abc import Callable, Iterable
from copy import copy
from functools import cache, wraps
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import loop

from ..corpus.parsing import ComponentOptions, Parser, is_ours
from ..corpus.vocabulary import for_saving

# The attribute under which a stand-in for a pipeline has its Parser, or None
_PARSER = "_semisrl_parser"


@cache
def wrap_language() -> None:
    """Wrap the methods, once. Nothing of this is saved with a pipeline."""
    for name, wrapper in ("__call__", _staged), ("pipe", _staged), ("make_doc", _normalizing):
        setattr(Language, name, wrapper(getattr(Language, name)))
    loop.create_before_to_disk_callback = _without_text(loop.create_before_to_disk_callback)


def _parser_of(
    nlp: Language, disable: Iterable[str] = (), options: ComponentOptions | None = None
) -> Parser | None:
    """Return the components before ours, or None if none of ours runs."""
    names = [name for name in nlp.pipe_names if name not in disable]
    first = next((at for at, name in enumerate(names) if is_ours(nlp, name)), None)
    return None if first is None else Parser(nlp, names[:first], options)


def _staged(method: Callable[..., Any]) -> Callable[..., Any]:
    """Run a method on a stand-in that has the Parser's stages in place of its components.

    So spaCy's own code still deals with batches, processes, contexts and errors.
    """

    @wraps(method)
    def staged(nlp: Language, *arguments: Any, **keywords: Any) -> Any:
        if _PARSER not in vars(nlp) and any(is_ours(nlp, name) for name in nlp.pipe_names):
            parser = _parser_of(nlp, keywords.get("disable", ()), keywords.get("component_cfg"))
            nlp = copy(nlp)
            setattr(nlp, _PARSER, parser)
            if parser:
                later = [pair for pair in nlp.pipeline if pair[0] not in parser.names]
                nlp._components = [*parser.stages, *later]
        return method(nlp, *arguments, **keywords)

    return staged


def _normalizing(make_doc: Callable[[Language, str], Doc]) -> Callable[[Language, str], Doc]:
    """Make Docs whose tokens are the words that a parser will see, and the markup between them."""

    @wraps(make_doc)
    def normalizing(nlp: Language, text: str) -> Doc:
        parser = vars(nlp)[_PARSER] if _PARSER in vars(nlp) else _parser_of(nlp)
        if parser is None or len(text) > nlp.max_length:
            return make_doc(nlp, text)
        return parser.normalizer.make_doc(text)

    return normalizing


def _without_text(create_callback: Callable[..., Any]) -> Callable[..., Any]:
    """Keep users' text out of what `before_to_disk` returns, whichever callback a config has."""

    @wraps(create_callback)
    def create(*arguments: Any, **keywords: Any) -> Callable[[Language], Language]:
        callback = create_callback(*arguments, **keywords)
        return lambda nlp: for_saving(callback(nlp), nlp)

    return create
