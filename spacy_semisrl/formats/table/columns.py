"""The headings of the table, which its reader and its writer share."""

import re

# Before the roles, and after them
LEADING = ("id", "frame", "status", "cue", "target")
TRAILING = (
    "sentence", "frame_score", "target_start", "target_end", "sentence_start", "sentence_end",
)  # fmt: skip
# Written only if some row has a value
OPTIONAL = ("event", "mentions", "unchecked")
OWN_COLUMNS = (*LEADING, *TRAILING, *OPTIONAL)
# Each role has a further column for each of these, as in "Buyer_score".
ROLE_DETAILS = REFERENT, SCORE, OFFSETS = "_referent", "_score", "_offsets"
# And for these, if it has values, units or ranges
VALUE_DETAILS = VALUE, UNIT, MIN, MAX = "_value", "_unit", "_min", "_max"

# Before a heading, these say what its column holds where the name alone would mislead.
ROLE_PREFIX, KEY_PREFIX = "role:", "key:"
FILLER_SEPARATOR = "|"


def folded(heading: str) -> str:
    """Return a heading in lower case, with an underscore between its words."""
    return re.sub(r"[\s_-]+", "_", heading.strip().casefold())


def is_reserved(heading: str) -> bool:
    """Return whether a heading has a meaning of its own, so that a role or a key needs a prefix."""
    name = folded(heading)
    return (
        name in OWN_COLUMNS
        or name.endswith(ROLE_DETAILS)
        or name.startswith((ROLE_PREFIX, KEY_PREFIX))
    )
