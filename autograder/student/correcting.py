"""Name a beginner's error in a student's own notebook, but only if correcting it makes more cases pass."""

import ast
import inspect
import textwrap
from collections.abc import Sequence
from itertools import islice
from typing import Any

from .beginners import SLIPS, corrections
from .calls import Outcome
from .lines import Block, Code, block_of
from .patterns import Pattern
from .spec import Spec
from .stepping import COUNTED, Meter, TooManySteps

_MOST_TRIED, _MOST_STEPS = 60, 200_000  # corrections, and lines run for each


def find_slip(spec: Spec, answer: Any, outcomes: Sequence[Outcome]) -> Pattern | None:
    """`outcomes` are the answer's on the public cases. The corrected code runs in a copy of the notebook's names."""
    if not inspect.isfunction(answer) or spec.comparer.is_costly:
        return None
    try:
        code = Code(block_of(ast.parse(textwrap.dedent(inspect.getsource(answer))).body[0]))
    except (OSError, SyntaxError, IndexError):
        return None
    if not isinstance(code.tree, ast.FunctionDef):
        return None
    before, best = _losses(spec, outcomes), None
    least = sum(before)
    for name, block in islice(corrections(code, answer.__globals__), _MOST_TRIED):
        after = _try(spec, block, code.tree.name, answer.__globals__)
        if after and sum(after) < least and all(new <= old for new, old in zip(after, before, strict=True)):
            best, least = name, sum(after)
            if not least:
                break
    return Pattern(best, SLIPS[best].explanation, SLIPS[best].try_next) if best else None


def _losses(spec: Spec, outcomes: Sequence[Outcome]) -> list[int]:
    """For each case: 0 if it passes, 1 for a wrong result, and 2 for an error or no result at all."""
    pairs = zip(spec.examples, outcomes, strict=True)
    return [0 if spec.passes(case, got) else 2 if got.error or got.value is None else 1 for case, got in pairs]


def _try(spec: Spec, block: Block, name: str, namespace: dict[str, Any]) -> list[int] | None:
    names = dict(namespace)
    try:
        exec(compile("\n".join(block), f"{COUNTED}>", "exec"), names)
        outcomes = Meter().run(_MOST_STEPS, spec.trial.run, names[name], [case.arguments for case in spec.examples])
    except (Exception, TooManySteps):
        return None
    return _losses(spec, outcomes)
