"""The name of each kind of graded cell, as results store it, and how the reports treat it."""

from autograder.judge import kinds
from autograder.judge.part import Look

_LOOKS = {
    "test": Look(is_plain_test=True),
    "written": Look(is_prose=True),
    "code": Look(),
    "task": Look(is_task=True),
    **{kind.spec_class.kind: kind.look for kind in kinds.ALL},
}


def look_of(kind: str) -> Look:
    return _LOOKS.get(kind, Look())
