"""A source notebook made of chosen exercises."""

import ast
import re
from copy import deepcopy
from typing import Any

from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from autograder.course.code import defined_names, statements
from autograder.course.errors import CourseError, did_you_mean
from autograder.course.lessons import HEADING, Lesson, lessons, names_in

SUPPLIED = "supplied_"  # begins the grade id of a cell that shows students a model solution


def choose(ids: list[str]) -> list[Lesson]:
    """In the order given, except that an exercise comes after any of the others that it needs."""
    known = lessons()
    for each in ids:
        if each not in known:
            hint = did_you_mean(each, known)
            raise CourseError(f"There is no exercise {each!r}.{hint} `autograder new --list` shows them all.")
    ordered: dict[str, Lesson] = {}

    def place(lesson: Lesson) -> None:
        for home in lesson.needs.values():
            if home.id in ids:
                place(home)
        ordered.setdefault(lesson.id, lesson)

    for each in ids:
        place(known[each])
    return list(ordered.values())


def borrowed(chosen: list[Lesson]) -> dict[str, Lesson]:
    """The functions that these exercises use and that none of them asks for."""
    return {name: home for lesson in chosen for name, home in lesson.needs.items() if home not in chosen}


def compose(title: str, chosen: list[Lesson], supply: bool) -> Any:
    """A borrowed function is left for students to bring. With `supply` they are given its model solution."""
    cells, missing = _opening(title, chosen), borrowed(chosen)
    for number, lesson in enumerate(chosen, 1):
        for name in lesson.needs:
            if home := missing.pop(name, None):
                cells += _supplied(name, home) if supply else _to_bring(name, home)
        first, *rest = deepcopy(lesson.cells)
        first.source = HEADING.sub(rf"## {number}. \1", first.source, count=1)
        cells += [first, *rest]
    chapter = next((lesson.chapter for lesson in chosen if lesson.points), chosen[0].chapter)
    return new_notebook(cells=cells + deepcopy(chapter.closing), metadata=deepcopy(chapter.metadata))


def _opening(title: str, chosen: list[Lesson]) -> list[Any]:
    openings = {lesson.chapter.name: lesson.chapter.opening for lesson in chosen}
    first = next(iter(openings.values()))
    assumed = (line for each in openings.values() for line in each["assumes"].source.split("\n"))
    aims = (f"{number}. {lesson.teaches}" for number, lesson in enumerate(chosen, 1))
    cells = [
        new_markdown_cell(f"# {title}", id="title"),
        new_markdown_cell("\n".join(dict.fromkeys(assumed)), id="assumes"),
        new_markdown_cell("\n".join([first["teaches"].source.split("\n")[0], "", *aims]), id="teaches"),
        *deepcopy([each["how"] for each in openings.values() if "how" in each][:1]),
    ]
    for name, each in openings.items():
        if "conventions" in each:
            cells.append(new_markdown_cell(each["conventions"].source, id=f"conventions-{name}"))
    cells.append(deepcopy(first["setup"]))
    cells[-1].source = _merged([each["setup"].source for each in openings.values()])
    used = names_in([cell for lesson in chosen for cell in lesson.cells])
    for each in openings.values():
        # What follows a chapter's setup loads data that only some of its exercises use.
        data = list(each.values())[list(each).index("setup") + 1 :]
        if any(used & defined_names(cell.source) for cell in data if cell.cell_type == "code"):
            cells += deepcopy(data)
    return cells


def _merged(setups: list[str]) -> str:
    """The chapters' setup cells as one, with each import once."""
    plain: set[str] = set()
    members: dict[str, set[str]] = {}
    others: dict[str, None] = {}
    for node in (node for setup in setups for node in statements(setup) or []):
        if isinstance(node, ast.ImportFrom):
            members.setdefault(str(node.module), set()).update(map(ast.unparse, node.names))
        elif isinstance(node, ast.Import):
            plain.add(ast.unparse(node))
        else:
            others[ast.unparse(node)] = None
    named = [f"from {module} import {', '.join(sorted(names))}" for module, names in members.items()]
    return "\n\n".join("\n".join(lines) for lines in (sorted(plain), named, others) if lines)


def _to_bring(name: str, home: Lesson) -> list[Any]:
    text = (
        f"## Bring along: `{name}`\n\nWhat follows can use this function, from the exercise *{home.title}*. It earns no"
        " points here. Paste in your own if you have written it, or write it now. You may also leave it blank, as long"
        f" as your answers do not call it: a demonstration that needs it will then wait.\n\n{home.task(name)}"
    )
    check = _locked(f"{name}_check", f"check({name})")
    check.metadata.tags = ["skip-execution"]  # so that nbgrader's Validate does not insist on it
    return [new_markdown_cell(text, id=f"about-{name}"), deepcopy(home.functions[name]), check]


def _supplied(name: str, home: Lesson) -> list[Any]:
    text = f"## Supplied: `{name}`\n\nThis function is from the exercise *{home.title}*. Your answers may call it."
    code = re.sub(r"\n *### (BEGIN|END) SOLUTION", "", home.functions[name].source)
    return [new_markdown_cell(text, id=f"about-{name}"), _locked(SUPPLIED + name, code)]


def _locked(grade_id: str, source: str) -> Any:
    flags = {"grade": False, "locked": True, "solution": False, "task": False, "schema_version": 3}
    return new_code_cell(source, id=grade_id.replace("_", "-"), metadata={"nbgrader": flags | {"grade_id": grade_id}})
