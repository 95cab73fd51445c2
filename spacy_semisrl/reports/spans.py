"""Drawing frames with displaCy."""

from typing import TYPE_CHECKING, Any

from ..data.frames import SPANS_KEY

if TYPE_CHECKING:
    from spacy.tokens import Doc

_TARGET = "#ffd866"
_ROLES = ("#9fd3f5", "#a8e0b8", "#f5b8a0", "#d5c2f2", "#f2bfd9", "#a5e3e0", "#d9d9a3")


def displacy_options(doc: "Doc", spans_key: str = SPANS_KEY) -> dict[str, Any]:
    """Build the options with which displaCy's style "span" draws frames.

    Args:
        doc: The Doc to draw.
        spans_key: The key in ``doc.spans`` that holds the frames.

    Returns:
        The `options` for ``displacy.render``. They colour targets and each role, and hide the
        spans' kb_id.
    """
    from spacy.displacy import templates

    spans = doc.spans.get(spans_key, ())
    targets = {span.label_ for span in spans if span.kb_id_.startswith("frame.")}
    roles = sorted({span.label_ for span in spans} - targets)
    colors = {name: _ROLES[number % len(_ROLES)] for number, name in enumerate(roles)}
    template = {
        "span": templates.TPL_SPAN,
        "slice": templates.TPL_SPAN_SLICE,
        "start": templates.TPL_SPAN_START.replace("{kb_link}", ""),
    }
    return {
        "spans_key": spans_key,
        "colors": colors | dict.fromkeys(targets, _TARGET),
        "template": template,
    }
