"""How many simulated slips in the course's functions are named or located, by grading them as a class."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from autograder.gradebook.book import current_records
from autograder.integrations.scaffold import create_course
from benchmarks.measure import Row
from tests import courses


def slips() -> list[tuple[str, str, str]]:
    """The function's name, a label and the code."""
    blocks = re.findall(r"^## (.*)\n((?:.+\n)+)", Path(__file__).with_suffix(".txt").read_text(), re.MULTILINE)
    return [(code[4 : code.index("(")], label, code) for label, code in blocks]


def verdicts(folder: Path) -> Iterator[tuple[str, str, str]]:
    """For each slip: its function, its label and how it is explained. Each is in an otherwise right notebook."""
    for source in sorted(Path(__file__).parents[1].glob("source/*/*.ipynb")):
        name, text = source.parent.name, source.read_text()
        ours = {f"s{n:03}": each for n, each in enumerate(slips()) if f'"grade_id": "{each[0]}"' in text}
        if not ours:
            continue
        course = create_course(folder / name, [name])
        for student, (function, _, code) in ours.items():
            courses.submit(course.root, student, courses.solved(course.root, name, **{function: code}), name)
        courses.grade(course.root, name)
        for student, record in current_records(course, name).items():
            function, label, _ = ours[student]
            notebook, item = next(pair for pair in record.result.items if pair[1].part == function)
            advice = (record.advice or {}).get((notebook, item.cell))
            named = item.finding and (item.finding.misconception or "two mistakes" in (item.finding.pattern or ""))
            named = named or (advice and advice.slips)
            # To replace the whole function locates nothing.
            located = advice and advice.fix and not {place.kind for place in advice.places} & {"approach", "unwritten"}
            how = "both" if named and located else "named" if named else "located" if located else "neither"
            yield function, label, "full marks" if item.status == "correct" else how


def explained(folder: Path) -> Iterator[Row]:
    counts = Counter(how for *_, how in verdicts(folder))
    wrong = counts.total() - counts["full marks"]
    share = 1 - counts["neither"] / wrong
    detail = f"{counts['named'] + counts['both']} named, {counts['located'] + counts['both']} located"
    yield Row(f"{wrong} simulated slips, named or located", f"{share:.0%} ({detail})", "", "", "90%", share >= 0.9)
