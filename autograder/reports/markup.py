"""Templates, and the filters that put people's text into them. Whatever it holds, it stays text."""

import re
from functools import cache, lru_cache
from typing import Any

import nh3
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from autograder.reports.advice import diff, listing, slips_in, where_to_look
from autograder.student.cards import inline

_MATHML = """
    math mrow mi mn mo ms mtext mspace mfrac msqrt mroot mstyle mpadded mphantom menclose
    msub msup msubsup munder mover munderover mtable mtr mtd
"""
_MATHML_ATTRIBUTES = "display displaystyle mathvariant stretchy fence form accent linethickness columnalign width"
_LONGEST_FORMULA = 2000


@cache
def environment() -> Environment:
    templates = Environment(
        loader=PackageLoader("autograder.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.filters.update(markdown=markdown, sentence=sentence, number=number)
    templates.filters.update(listing=listing, where_to_look=where_to_look, slips_in=slips_in, diff=diff)
    return templates


def number(value: float) -> str:
    return f"{round(value, 2) + 0.0:g}"


def spreadsheet_text(value: str | None) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{value}" if value and value.lstrip().startswith(("=", "+", "-", "@")) else value or ""


@lru_cache(maxsize=1024)
def sentence(text: str) -> Markup:
    return Markup(inline(text))


@lru_cache(maxsize=256)
def markdown(text: str) -> Markup:
    """Markdown with its mathematics as MathML, and without raw HTML or pictures, which could reach the network."""
    return Markup(_parser().render(text))


@cache
def _parser() -> Any:
    from markdown_it import MarkdownIt
    from mdit_py_plugins.amsmath import amsmath_plugin
    from mdit_py_plugins.dollarmath import dollarmath_plugin

    parser = MarkdownIt("js-default").disable("image")
    parser.use(dollarmath_plugin, allow_labels=False, double_inline=True, renderer=_formula)
    return parser.use(amsmath_plugin, renderer=lambda latex: _formula(latex, {"display_mode": True}))


def _formula(latex: str, options: dict[str, Any]) -> str:
    from latex2mathml.converter import convert

    try:
        if len(latex) > _LONGEST_FORMULA:
            raise ValueError
        aligned = re.sub(r"\\(begin|end)\{aligned\}", r"\\\1{align*}", latex)
        mathml = convert(aligned, display="block" if options["display_mode"] else "inline")
    except Exception:  # the converter has many errors of its own; the source is the next best thing to show
        return f"<code>{escape(latex)}</code>"
    return nh3.clean(mathml, tags=set(_MATHML.split()), attributes={"*": set(_MATHML_ATTRIBUTES.split())})
