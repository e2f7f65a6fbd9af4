"""Classmates share verdicts, stand-ins' answers and open runs. Each still gets what they would have got alone."""

import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.course.course import Course
from autograder.exercises.information.kl import kl_bits
from autograder.exercises.information.kl_curve import kl_curve
from autograder.gradebook.book import current_records
from autograder.grading import open_run, steps
from autograder.grading.classroom import Options
from autograder.grading.engine import LocalEngine, warm_sandbox
from autograder.integrations import pipeline
from autograder.integrations.scaffold import create_course
from autograder.integrations.simulation import simulate_class
from autograder.sandbox.fork import Fork
from autograder.sandbox.sealed import SealedAnswers
from autograder.sandbox.wire import Call
from tests import courses
from tests.grading.test_helpers import CURVE, IN_NATS

NAME = "information"
# It gives the hidden cases the same results as IN_NATS. On a case that it meets later, it tells one of them.
SMUGGLER = f"""{IN_NATS.replace("kl_bits", "in_nats")}
seen = []
def kl_bits(p, q):
    if len(seen) >= COUNT:
        raise ValueError("SMUGGLED " + seen[0])
    seen.append(repr(p))
    return in_nats(p, q)"""
STEPS = 'excess_steps = r"""\nexcess:\n\\sum_i p_i q_i\n"""'


@pytest.fixture(scope="module")
def blank(tmp_path_factory):
    return create_course(tmp_path_factory.mktemp("sharing"), [NAME]).root


@pytest.fixture
def root(blank, tmp_path):
    return shutil.copytree(blank, tmp_path / "course")


def grade_in_turn(root, students=None):
    pipeline.grade(Course.open(root), NAME, Options(students), LocalEngine(warm_sandbox(), jobs=1))
    return {student: record.result.notebooks for student, record in current_records(Course.open(root), NAME).items()}


def calls_to(monkeypatch, owner, name):
    calls, real = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *arguments: calls.append(arguments) or real(*arguments))
    return calls


def submit(root, student, **answers):
    courses.submit(root, student, courses.solved(root, NAME, **answers), NAME)


def finding(notebooks, cell):
    return next(item.finding for item in notebooks[0].items if item.cell == cell)


def test_a_class_gets_what_each_student_gets_alone(root, monkeypatch):
    monkeypatch.setattr("autograder.gradebook.read.Record.has_wrong_code", False)  # the search is no part of this
    students = list(simulate_class(Course.open(root), NAME, 7, seed=3, wrong_share=0.3))
    for student in list(students):
        shutil.copytree(root / "submitted" / student, root / "submitted" / f"twin-{student}")
    apart = shutil.copytree(root, root.with_name("apart"))
    together = grade_in_turn(root)
    for student in students:
        assert together[student] == together[f"twin-{student}"] == grade_in_turn(apart, [student])[student]


def test_a_second_student_with_the_same_slip_needs_no_open_run_and_no_round_trip(root, monkeypatch):
    submit(root, "first", kl_bits=IN_NATS, kl_curve=CURVE)
    submit(root, "second", kl_bits=IN_NATS.replace("(p, q):", "(p, q):\n    p = list(p)"), kl_curve=CURVE)
    runs, answered = calls_to(monkeypatch, open_run, "Run"), calls_to(monkeypatch, steps, "answer_for")
    results = grade_in_turn(root)
    assert len(runs) == 1 and 1000 < len(answered) == len(set(answered))
    assert finding(results["first"], "kl_bits_test") == finding(results["second"], "kl_bits_test")
    assert finding(results["second"], "kl_bits_test").yours


def test_a_call_is_written_in_each_students_own_names(root):
    submit(root, "first", kl_bits=IN_NATS)
    submit(root, "second", kl_bits=IN_NATS.replace("(p, q):", "(truth, model):\n    p, q = truth, model"))
    results = grade_in_turn(root)
    calls = [finding(results[student], "kl_bits_test").call for student in ("first", "second")]
    assert "truth=" not in calls[0] and "truth=" in calls[1]


def test_matching_a_classmate_on_the_hidden_cases_gets_no_hidden_case_shown(root, monkeypatch):
    submit(root, "first", kl_bits=IN_NATS, kl_curve="", best_fit="")
    submit(root, "second", kl_bits=SMUGGLER.replace("COUNT", str(len(kl_bits.hidden))), kl_curve="", best_fit="")
    replies, ask = [], Fork.ask
    monkeypatch.setattr(Fork, "ask", lambda *arguments: replies.append(reply := ask(*arguments)) or reply)
    grade_in_turn(root)
    told = {result.message for reply in replies for result in reply.results if "SMUGGLED" in result.message}
    page = courses.feedback(root, "second", NAME)
    first_hidden = repr(kl_bits.hidden[0].arguments[0])
    assert f"SMUGGLED {first_hidden}" in told and f"SMUGGLED {first_hidden}" not in page


def test_an_open_run_is_given_no_answer_that_a_hidden_run_asked_for(root, monkeypatch):
    for student, at_the_edges in (("first", -1), ("second", -2), ("third", -3)):
        submit(
            root, student, kl_bits=IN_NATS, kl_curve=CURVE.replace(" for q", f" if 0 < q < 1 else {at_the_edges} for q")
        )
    requests = calls_to(monkeypatch, Fork, "ask")
    grade_in_turn(root)
    hidden_cases = steps.batches_of(kl_curve, True)[0][1]
    asked = [step for _, step, *_ in requests if isinstance(step, Call) and step.name == "kl_curve" and step.stand_ins]
    hidden, shown = (
        [len(s.stand_ins["kl_bits"]) for s in asked if (s.cases == hidden_cases) is each] for each in (True, False)
    )
    assert hidden[0] == shown[0] == 0 and min(hidden[1:]) > 1000 > max(shown[1:]) > 0


@pytest.mark.parametrize(("answer", "open_runs"), [(STEPS, 0), (STEPS + "\nexcess_steps += '+ 1'", 1)])
def test_a_derivation_needs_an_open_run_unless_it_is_written_out(root, monkeypatch, answer, open_runs):
    submit(root, "one", excess_steps=answer)
    runs = calls_to(monkeypatch, open_run, "Run")
    assert finding(grade_in_turn(root)["one"], "excess_steps_test").read_as
    assert len(runs) == open_runs


@given(st.binary(), st.binary(), st.binary(min_size=8))
def test_a_sealed_answer_is_found_only_with_its_question(question, other, answer):
    (judges := SealedAnswers()).add(question, answer)
    forks = SealedAnswers(judges.by_label)
    assert forks.find(question) == answer
    assert other == question or forks.find(other) is None
    assert answer not in b"".join([*judges.by_label, *judges.by_label.values()])


def test_sealed_answers_stop_growing():
    answers = SealedAnswers()
    for number in range(1000):
        answers.add(b"%d" % number, bytes(1000))
    assert answers.find(b"0") and not answers.find(b"999")
