"""Handing the dates of records to their Docs, and reporting those that cannot be read."""

from collections.abc import Iterable, Iterator

from spacy.language import Language
from spacy.tokens import Doc

from ..corpus.parsing import FRAME_FACTORIES
from ..data.records import Record
from ..events.role_values import DATE_KEY, is_missing
from ..util.diagnostics import Diagnostics, quote
from ..values.periods import record_date


def reads_dates(nlp: Language) -> bool:
    """Return whether some role of a pipeline has the type date."""
    return any(
        "date" in pipe.values.types  # type: ignore[attr-defined]
        for name, pipe in nlp.pipeline
        if nlp.get_pipe_meta(name).factory in FRAME_FACTORIES
    )


def set_date(doc: Doc, record: Record) -> None:
    """Give a Doc its record's date, if that can be read."""
    given = record.keys.get(DATE_KEY)
    if not is_missing(given) and (day := record_date(given, doc.lang_)):
        doc.user_data[DATE_KEY] = day.isoformat()


def with_dates_checked(nlp: Language, records: Iterable[Record]) -> Iterator[Record]:
    """Yield the records, and then report those whose date the pipeline needs and cannot read."""
    diagnostics, is_needed = Diagnostics(), reads_dates(nlp)
    for record in records:
        given = record.keys.get(DATE_KEY)
        if is_needed and not is_missing(given) and not record_date(given, nlp.lang or ""):
            diagnostics.add(
                'Records in which "yesterday" and "Monday" get no value, as their date names no '
                "day or may be either of two (write it as 1987-03-04)",
                record.origin,
                quote(str(given)),
            )
        yield record
    diagnostics.report()
