"""How many behaviour-changing mutants of the model solutions the hidden cases catch."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from hypothesis import HealthCheck, find, settings
from hypothesis.errors import NoSuchExample

from autograder.course.assignment import load_assignment
from autograder.grading.engine import LocalEngine, warm_sandbox
from autograder.grading.job import Job
from autograder.integrations.scaffold import create_course
from autograder.student.calls import call_each
from autograder.student.compare import equal
from autograder.verify.mutants import Mutant, try_mutants
from benchmarks.measure import Row
from tests.course.material import PARTS, facts, model

SEARCH = settings(max_examples=500, derandomize=True, database=None, suppress_health_check=list(HealthCheck))


def caught(folder: Path) -> Iterator[Row]:
    course, count, missed, alike = create_course(folder / "mutants"), 0, 0, 0
    for assignment in course.assignments():
        job = Job.of(course, load_assignment(course, assignment))
        for mutant in try_mutants(job, LocalEngine(warm_sandbox()), lambda *_: None):
            if mutant.caught:
                count += 1
            elif mutant.differs or _differs_somewhere(assignment, mutant):
                missed += 1
            else:
                alike += 1
    share = count / (count + missed)
    work = f"Mutants that change behaviour, caught ({alike} more change nothing)"
    yield Row(work, f"{count} of {count + missed}", "", f"{share:.1%}", "98%", share >= 0.98)


def _differs_somewhere(assignment: str, mutant: Mutant) -> bool:
    """Searches the tests' own input strategies, which share nothing with the hidden cases' generators."""
    name = mutant.source_notebook.slots[mutant.slot].grade_id
    exec(mutant.mutation.source, namespace := dict(model(assignment)))

    def differs(given: tuple[object, ...]) -> bool:
        arguments = [np.array(each) if isinstance(each, list | tuple) else each for each in given]
        (got,) = call_each(namespace[name], [arguments])
        return not equal(got.value, PARTS[name].expected(arguments), PARTS[name].spec.tolerance)

    try:
        find(facts(assignment).STRATEGIES[name], differs, settings=SEARCH)
    except NoSuchExample:
        return False
    return True
