"""What a packaged pipeline asks pip for."""

from spacy.language import Language

from ..util.about import __version__

_LIBRARY = "spacy-semisrl"


def require_library(nlp: Language, *extras: str) -> None:
    """List this library in the pipeline's requirements, with the extras that its components need.

    Otherwise `spacy package` would cap our version, though every later release opens the pipeline.
    """
    needed = {extra for _, pipe in nlp.components for extra in getattr(pipe, "semisrl_extras", ())}
    listed = ",".join(sorted(needed.union(extras)))
    others = [line for line in nlp.meta.get("requirements", ()) if not line.startswith(_LIBRARY)]
    nlp.meta["requirements"] = [*others, f"{_LIBRARY}{f'[{listed}]' * bool(listed)}>={__version__}"]
