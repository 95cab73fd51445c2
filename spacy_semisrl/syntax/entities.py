"""The coarse kinds of entity, of which one seldom fills a role of another."""

KINDS = 4
# Stored models depend on these numbers.
NO_ENTITY, NAME, TIME, AMOUNT = range(KINDS)

_KIND_OF = {"": NO_ENTITY, "DATE": TIME, "TIME": TIME} | dict.fromkeys(
    ("MONEY", "QUANTITY", "PERCENT", "CARDINAL"), AMOUNT
)


def entity_kind(entity_type: str) -> int:
    """Return the kind of one of spaCy's entity types. One that is unknown is a name."""
    return _KIND_OF.get(entity_type, NAME)
