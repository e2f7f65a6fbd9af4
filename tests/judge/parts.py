"""Exercise files and answers from text, judged in this process by way of the data that would cross the sandbox."""

import linecache
from textwrap import dedent

from autograder.judge.catalogue import Catalogue
from autograder.student.calls import Outcome, call_each
from autograder.student.checking import examine
from autograder.student.spec import dump_specs, load_specs
from autograder.student.trials import prepared
from autograder.student.values import from_data, to_data

IMPORTS = "import math, numpy as np, pandas as pd"
HEAD = f"{IMPORTS}; import autograder as ag; from autograder import Exercise\nex = Exercise('ex', title='Ex')\n"


def part_of(text, name="f"):
    """Line 3 of the file is the text's first."""
    path = f"/course/exercises/{abs(hash(text))}/ex.py"
    return Catalogue.of_assignment({path: HEAD + dedent(text).strip()}, "hw", [], [name], {}).parts[name]


def function(body, cases, options="", parameters="v", before=""):
    """Its first case is public too."""
    return part_of(
        f"{dedent(before)}\n@ex.reference({options})\ndef f({parameters}): return {body}\n"
        f"f.examples([{cases}][0])\n@f.cases('some')\ndef some(rng): return [{cases}]"
    )


def notebook(code):
    """A lambda is bound to `f`."""
    code = dedent(code).strip()
    cells = [IMPORTS, f"f = {code}" if code.startswith("lambda") else code]
    namespace = {"__name__": "__main__", "_ih": cells}
    for cell in cells:
        label = f"<cell {abs(hash(cell))}>"
        linecache.cache[label] = (len(cell), None, cell.splitlines(keepends=True), label)
        exec(compile(cell, label, "exec"), namespace)
    return namespace


def outcomes(part, namespace, secret):
    found = [
        each for batch in part.batches(secret) for each in call_each(*prepared(namespace[part.spec.name], batch.data()))
    ]
    return [Outcome(from_data(to_data(each.value)), each.error, each.message, each.line) for each in found]


def verdict(part, code):
    namespace = notebook(code)
    return part.judge(outcomes(part, namespace, True), namespace["_ih"])


def share(part, code):
    return verdict(part, code).share


def words(part, code):
    return part.explain(verdict(part, code), outcomes(part, notebook(code), False)).as_text()


def shipped(part):
    return dump_specs([part.public_spec()])


def card(part, code):
    return examine(load_specs(shipped(part))[part.spec.name], notebook(code))
