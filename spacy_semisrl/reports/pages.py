"""Rendering HTML pages from Jinja templates, with all values escaped."""

from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from ..files import replacing


def write_page(template: str, path: Path, **values: object) -> None:
    """Render a template, and write it to `path` atomically."""
    with replacing(path) as scratch:
        scratch.write_text(rendered(template, **values), encoding="utf-8")


def rendered(template: str, **values: object) -> str:
    """Return the HTML of a template that is filled with `values`."""
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["number"] = _number
    return environment.get_template(template).render(values)


def _number(value: float | None, format_spec: str = ".1f") -> str:
    """Format a number with a typographic minus sign, or None as an empty string."""
    return "" if value is None else format(value, format_spec).replace("-", "\N{MINUS SIGN}")
