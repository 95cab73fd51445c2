"""What a packaged pipeline asks pip for."""

from spacy.language import Language

from .. import __version__

_LIBRARY = "spacy-semisrl"


def require_library(nlp: Language, *extras: str) -> None:
    """Or else `spacy package` caps our version, though every later release opens the pipeline."""
    needed = {extra for _, its in nlp.components for extra in getattr(its, "semisrl_extras", ())}
    listed = ",".join(sorted(needed.union(extras)))
    others = [its for its in nlp.meta.get("requirements", ()) if not its.startswith(_LIBRARY)]
    nlp.meta["requirements"] = [*others, f"{_LIBRARY}{f'[{listed}]' * bool(listed)}>={__version__}"]
