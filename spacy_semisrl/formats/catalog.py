"""The table of formats, which says what each can do. Nothing else knows a format by its name."""

from dataclasses import replace
from functools import partial
from types import ModuleType

from . import articles, csv, docbin, framenet, jsonl, oneie, roles, salsa, text
from .brat import reading as brat_reading
from .brat import writing as brat_writing
from .capabilities import AnnotationFormat
from .conll import reading as conll_reading
from .conll import writing as conll_writing
from .propbank import reading as propbank_reading
from .propbank import release as propbank_release
from .propbank import writing as propbank_writing
from .relations import doccano, labelstudio, prodigy
from .relations.tasks import write_with_configs
from .table import reading as table_reading
from .table import writing as table_writing
from .webanno import reading as webanno_reading
from .webanno import writing as webanno_writing

_ONTONOTES_SUFFIXES = (".gold_conll", ".v4_gold_conll", ".auto_conll", ".v4_auto_conll")


def _conll(layout: str | None, *suffixes: str, by_content: bool = False) -> AnnotationFormat:
    """Describe a CoNLL variant. All share one reader, which detects the column layout."""
    return AnnotationFormat(
        suffixes,
        conll_reading.read,
        partial(conll_writing.lines, layout),
        uses_trees=True,
        needs_trees=True,
        has_parts=True,
        recognizes=conll_reading.is_first_row if by_content else None,
    )


def _tool(module: ModuleType, *suffixes: str, title: str = "") -> AnnotationFormat:
    """Describe a format of spans and relations. One with a `title` has a generic suffix."""
    return AnnotationFormat(
        suffixes,
        module.read,
        module.lines,
        partial(write_with_configs, module.lines, module.configs),
        is_edited_by_people=True,
        takes_complete=False,
        claims=module.claims,
        has_generic_suffix=bool(title),
        config_endings=module.CONFIG_ENDINGS,
        title=title,
    )


# Of the formats that share a suffix, the first is meant unless another claims the file.
FORMATS = {
    "jsonl": AnnotationFormat(
        (".jsonl",),
        jsonl.read,
        jsonl.lines,
        recognizes_piped=jsonl.is_object,
        holds_provenance=True,
    ),
    "roles": AnnotationFormat(
        (".roles",),
        roles.read,
        roles.lines,
        is_edited_by_people=True,
        recognizes_piped=roles.has_target,
    ),
    "spacy": AnnotationFormat(
        (".spacy",), docbin.read, write=docbin.write, reads_gzip=False, holds_provenance=True
    ),
    "propbank": AnnotationFormat(
        (),
        propbank_release.read,
        takes_complete=False,
        has_parts=True,
        is_corpus=propbank_release.is_release,
    ),
    "framenet": AnnotationFormat(
        (".xml", ".zip"),
        framenet.read,
        takes_complete=False,
        reads_gzip=False,
        is_corpus=framenet.is_release_or_zip,
    ),
    "salsa": AnnotationFormat(
        (".xml",), salsa.read, salsa.lines, reads_gzip=False, claims=salsa.claims
    ),
    "conllu": _conll("conllu", ".conllu", ".conllup"),
    "conll": _conll(None, ".conll", ".conll09", ".conll2009", by_content=True),
    "conll2009": _conll("conll2009"),
    "latvian": _conll("latvian"),
    "conll2012": AnnotationFormat(
        (".conll2012", ".conll", ".gold_skel", *_ONTONOTES_SUFFIXES),
        propbank_reading.read,
        propbank_writing.conll2012_lines,
        uses_trees=True,
        claims=propbank_reading.has_span_columns,
        recognizes=propbank_reading.is_first_row,
    ),
    "conll2005": AnnotationFormat(
        (".conll2005", ".conll05", ".props"),
        propbank_reading.read,
        propbank_writing.conll2005_lines,
        uses_trees=True,
    ),
    "brat": AnnotationFormat(
        (".ann",),
        brat_reading.read,
        write=brat_writing.write_document,
        write_folder=brat_writing.write_folder,
        is_edited_by_people=True,
        takes_complete=False,
        beside=(".txt",),
        config_endings=(".conf",),
    ),
    "bionlp": AnnotationFormat((".a2", ".a1"), brat_reading.read_bionlp, beside=(".a1", ".txt")),
    "articles": AnnotationFormat(
        (".csv", ".tsv"),
        articles.read,
        takes_complete=False,
        suits=articles.has_text_column,
        has_generic_suffix=True,
        holds_frames=False,
        title="tables of annotations or of text (--text-key names its column), or WebAnno TSV",
    ),
    "webanno": AnnotationFormat(
        (".tsv",),
        webanno_reading.read,
        write=webanno_writing.write_document,
        write_folder=webanno_writing.write_folder,
        is_edited_by_people=True,
        # A file that lacks the layer of frames is not complete, and only the reader sees that.
        takes_complete=False,
        recognizes=webanno_reading.is_header,
        has_generic_suffix=True,
        title="WebAnno TSV",
    ),
    "jsonlist": AnnotationFormat(
        (".json",),
        jsonl.read,
        claims=jsonl.has_frames,
        suits=jsonl.has_text,
        has_generic_suffix=True,
        title="lists of records, events or tasks",
    ),
    "oneie": AnnotationFormat((".json", ".jsonl"), oneie.read, claims=oneie.claims),
    "labelstudio": _tool(labelstudio, ".json", title="tasks of Label Studio"),
    "prodigy": _tool(prodigy, ".jsonl", ".json"),
    "doccano": replace(_tool(doccano, ".jsonl", ".json"), is_corpus=doccano.is_export),
    "csv": AnnotationFormat((".csv",), lines=csv.lines, uses_trees=True),
    "table": AnnotationFormat(
        (".csv", ".tsv"),
        table_reading.read,
        table_writing.lines,
        table_writing.write,
        recognizes=table_reading.is_header,
        has_title_rows=True,
        has_generic_suffix=True,
        title="tables of annotations",
    ),
    "text": AnnotationFormat(
        (".txt", *text.MARKUP_SUFFIXES),
        text.read,
        takes_complete=False,
        has_generic_suffix=True,
        holds_frames=False,
    ),
}
