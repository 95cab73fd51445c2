"""Rendering HTML pages from Jinja templates, with all values escaped."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ..files import replacing

_TEMPLATES = Path(__file__).parent / "templates"


def write_page(template: str | Path, path: Path, **values: object) -> None:
    """Render a template, and write it to `path` atomically."""
    with replacing(path) as scratch:
        scratch.write_text(rendered(template, **values), encoding="utf-8")


def rendered(template: str | Path, **values: object) -> str:
    """Return the HTML of a template that is filled with `values`.

    The template is one of ours by its name, or any other by its absolute path.
    """
    path = _TEMPLATES / template
    environment = Environment(
        loader=FileSystemLoader([path.parent, _TEMPLATES]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["number"] = _number
    return environment.get_template(path.name).render(values)


def _number(value: float | None, format_spec: str = ".1f") -> str:
    """Format a number with a typographic minus sign, or None as an empty string."""
    return "" if value is None else format(value, format_spec).replace("-", "\N{MINUS SIGN}")
