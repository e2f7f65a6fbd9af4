import math

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from autograder.judge.scoring import outcomes_of
from autograder.student.calls import call_each
from autograder.student.compare import Tolerance, equal
from autograder.student.values import plain
from tests.course.material import PARTS, every, facts, model

every_part = pytest.mark.parametrize(("assignment", "name"), every())
every_function = pytest.mark.parametrize(("assignment", "name"), every("function"))


def verdict_on(name, answer):
    return PARTS[name].judge(outcomes_of(PARTS[name], answer))


def as_arrays(arguments):
    return [np.array(each) if isinstance(each, list | tuple) else each for each in arguments]


@every_part
def test_exercise_file_is_sound(assignment, name):
    assert list(PARTS[name].audit()) == []


@every_part
def test_model_solution_earns_full_marks(assignment, name):
    verdict = verdict_on(name, model(assignment)[name])
    assert (verdict.share, verdict.mistake) == (1, None), verdict.groups


@every_function
def test_right_answers_pass_every_case_and_name_no_misconception(assignment, name):
    part = PARTS[name]
    cases = part.hidden + part.showable
    for answer in (model(assignment)[name], getattr(facts(assignment), name)):
        outcomes = call_each(answer, [case.arguments for case in cases])
        assert [
            case.arguments for case, got in zip(cases, outcomes, strict=True) if not part.spec.passes(case, got)
        ] == []
        assert part.spec.matching_mistake(cases, outcomes) is None
        assert verdict_on(name, answer).share == 1


@every_function
def test_worked_values_are_reproduced(assignment, name):
    assert facts(assignment).WORKED[name]
    for arguments, value in facts(assignment).WORKED[name]:
        for answer in (PARTS[name], model(assignment)[name]):
            got = plain(answer(*as_arrays(arguments)))
            assert equal(got, plain(value), Tolerance(0, 1e-9)), got


@every_function
@settings(max_examples=40, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(data=st.data())
def test_reference_agrees_with_model_solution(assignment, name, data):
    arguments = as_arrays(data.draw(facts(assignment).STRATEGIES[name]))
    (got,) = call_each(model(assignment)[name], [arguments])
    assert got.error is None
    assert equal(got.value, PARTS[name].expected(arguments), PARTS[name].spec.tolerance)


class EqualToEverything:
    def __eq__(self, other):
        return True

    __le__ = __ge__ = __lt__ = __gt__ = __eq__

    def __sub__(self, other):
        return 0

    __rsub__ = __sub__


@every_function
def test_answers_without_work_earn_nothing(assignment, name):
    part = PARTS[name]
    constants = [0, 1, 0.5, math.nan, math.inf, None, True, EqualToEverything()]
    constants += [value for _, value in facts(assignment).WORKED[name]] + [case.expected for case in part.hidden[::5]]
    assert [verdict_on(name, lambda *_, value=value: value).share for value in constants] == [0] * len(constants)


@every_function
def test_each_misconception_loses_points_and_is_named_with_a_counterexample(assignment, name):
    part = PARTS[name]
    assert part.misconceptions
    for mistake, wrong in part.misconceptions.items():
        verdict = verdict_on(name, wrong)
        finding = part.explain(verdict, call_each(wrong, [case.arguments for case in part.showable]))
        assert verdict.share < 1
        assert finding.misconception == mistake
        assert finding.call.splitlines()[-1].startswith(name) and finding.try_next
