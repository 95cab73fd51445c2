"""Options that are declared once, as both a function's keyword and a command's flag.

A group of options is a TypedDict, and groups are combined by inheritance::

    class ViewOptions(Reading, total=False):
        limit: Annotated[int, Option("The most sentences to draw.", 50, min=1)]

    @with_options
    def view(source: Source, **options: Unpack[ViewOptions]) -> Page:
        return page_of(source, options["limit"])

`with_flags` of cli/flags.py does the same for the command line. A module that declares options must
import nothing heavy, as --help reads it.
"""

import inspect
import textwrap
from collections.abc import Callable, Iterator, Mapping
from dataclasses import KW_ONLY, dataclass
from enum import StrEnum
from functools import wraps
from inspect import Parameter
from typing import Any, ParamSpec, Required, TypeVar, get_args, get_origin

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class Panel(StrEnum):
    """The headings under which --help lists options, in order."""

    MAIN = "Options"
    RAW_TEXT = "Raw text"
    DATA = "Data"
    MODEL = "Model"
    OUTPUT = "Output"
    PARSING = "Parsing"
    SCORING = "Scoring"
    VARIANT = "A variant of compare"
    SELECTION = "Which sentences"
    BENEPAR = "Training benepar"
    TRANSFORMS = "Transforms and scheme"
    INPUT = "Reading input"
    HARDWARE = "Hardware"
    SCALE = "Much text"
    OTHER = "Other"


@dataclass(frozen=True)
class Option:
    """What an option means, and how the command line takes it.

    Attributes:
        help: Its meaning, for --help and for the function's docstring.
        default: Its value if it is left out.
        panel: Its heading in --help.
        doc: Its meaning for the docstring, where `help` would not be true of the function.
        flag: Its flag, if that is not the keyword with dashes.
        takes: Its type on the command line, if that is narrower than the keyword's.
        metavar: What --help shows for its value.
        min: The least number that the command line takes.
        max: The greatest number that the command line takes.
    """

    help: str
    default: Any = None
    panel: Panel = Panel.MAIN
    _: KW_ONLY
    doc: str = ""
    flag: str = ""
    takes: Any = None
    metavar: str | None = None
    min: int | None = None
    max: int | None = None


def split_parameters(
    function: Callable[..., Any],
) -> tuple[list[Parameter], list[tuple[Parameter, Option]]]:
    """Return a function's named parameters, and those that its ``**options`` stands for."""
    *named, last = inspect.signature(function).parameters.values()
    if last.kind is not Parameter.VAR_KEYWORD:
        return [*named, last], []
    [group] = get_args(last.annotation)
    return named, list(_keywords_of(group))


def _keywords_of(group: type) -> Iterator[tuple[Parameter, Option]]:
    for name, declared in group.__annotations__.items():
        is_required = get_origin(declared) is Required
        annotation, option = get_args(get_args(declared)[0] if is_required else declared)
        # A type that is slow to import is given by its name.
        annotation = getattr(annotation, "__forward_arg__", annotation)
        default = Parameter.empty if is_required else option.default
        yield (
            Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=annotation),
            option,
        )


def with_options(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Make a function's ``**options`` behave as if each of the group's keywords were written out.

    The function gets every option, with its default if it was left out. An unknown keyword is a
    TypeError, and the signature and the docstring list the options.
    """
    named, keywords = split_parameters(function)
    parameters = named + [parameter for parameter, _ in keywords]
    signature = inspect.signature(function).replace(parameters=parameters)

    @wraps(function)
    def with_defaults(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        try:
            call = signature.bind(*args, **kwargs)
        except TypeError as error:
            raise TypeError(f"{function.__name__}() {error}") from None
        call.apply_defaults()
        return function(*call.args, **call.kwargs)

    entries = [_docstring_entry(parameter.name, option) for parameter, option in keywords]
    with_defaults.__doc__ = "\n".join([f"{inspect.getdoc(function)}\n\nKeyword Args:", *entries])
    with_defaults.__signature__ = signature  # type: ignore[attr-defined]
    return with_defaults


def _docstring_entry(name: str, option: Option) -> str:
    choices = f" ({option.metavar})" if "|" in (option.metavar or "") else ""
    entry = f"{name}{choices}: {option.doc or option.help}"
    return textwrap.fill(entry, width=96, initial_indent=" " * 4, subsequent_indent=" " * 8)


def those_of(group: type, options: Mapping[str, Any]) -> dict[str, Any]:
    """Return those of the options that belong to a group, to pass them on."""
    return {name: value for name, value in options.items() if name in group.__annotations__}
