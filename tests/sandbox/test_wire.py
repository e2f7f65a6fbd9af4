"""Whatever bytes come out of a fork, the judge neither crashes nor awards a point."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from msgspec import msgpack

from autograder.course.assignment import load_assignment
from autograder.course.course import Course
from autograder.grading.engine import warm_sandbox
from autograder.grading.job import Job
from autograder.grading.notebook import Notebook
from autograder.grading.submission import score_notebooks
from autograder.judge.catalogue import Catalogue
from autograder.sandbox.wire import frame
from autograder.student.calls import Outcome
from autograder.student.values import from_data
from tests import courses

PARTS = Catalogue({}).parts
SEND = """import gc, socket
def send():
    channel = next(each for each in gc.get_objects() if type(each).__name__ == "Runner")._channel
    channel.sendall({!r})
    channel.shutdown(socket.SHUT_WR)
def odds(p): send()
def kalman_step(*_): send()
"""
leaves = st.none() | st.booleans() | st.integers(-(2**63), 2**64 - 1) | st.floats() | st.text(max_size=5)
keys = st.sampled_from(["token", "outputs", "failure", "number", "results", "question", "dict", "opaque"])
data = st.recursive(
    leaves,
    lambda inner: (
        st.lists(inner, max_size=4)
        | st.dictionaries(keys, inner, max_size=3)
        | st.fixed_dictionaries({"table": st.tuples(inner, inner, inner).map(list)})
        | st.fixed_dictionaries(
            {
                "array": st.tuples(
                    st.sampled_from(["float64", "int64", "object"]),
                    st.lists(st.integers(-1, 3) | leaves, max_size=3),
                    st.sampled_from(["", "AAAAAAAAAAA=", "A" * 32, "!"]),
                ).map(list)
            }
        )
    ),
    max_leaves=12,
)


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    cells = [courses.solution("odds", "p", "return 1"), courses.graded("plain", "assert odds(0.5) == 1")]
    cells.append(courses.graded("judged", "from autograder import score\nscore(kalman_step)"))
    course = Course.open(courses.make_course(tmp_path_factory.mktemp("wire"), cells))
    return Job.of(course, load_assignment(course, "hw"))


@settings(max_examples=60)
@given(st.binary(max_size=60) | st.binary(max_size=60).map(frame) | data.map(msgpack.encode).map(frame))
@example(frame(msgpack.encode({"token": "", "number": 2.0})))
@example(frame(b"\x81\xa7results" + b"\x91" * 100_000))
@example(b"\xff\xff\xff\xff")
def test_arbitrary_bytes_earn_nothing(job, payload):
    notebook = Notebook.answered(job.assignment.notebooks[0], {0: SEND.format(payload)})
    (scored,) = score_notebooks(job, warm_sandbox(), [notebook], {})
    assert [(item.points, item.status) for item in scored.result().items] == [(0, "crashed")] * 2


@settings(max_examples=400)
@given(st.sampled_from(["kalman_step", "returns_to_go", "entropy_bits", "ar1_forecast"]), data, data)
def test_well_formed_nonsense_earns_nothing(name, one, other):
    try:
        values = from_data([one, other])
    except (ValueError, TypeError):
        return
    part = PARTS[name]
    verdict = part.judge([Outcome(values[index % 2]) for index in range(len(part.hidden))])
    assert verdict.share == 0
    assert part.explain(verdict, [Outcome(values[index % 2]) for index in range(len(part.showable))]).summary
