"""What the judge may ask. All that a fork has been given so far says who may hear its answer."""

import json
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from autograder.sandbox.search.checking import Check, Checker
from autograder.sandbox.search.examples import Example, make_examples
from autograder.sandbox.search.repair import Search
from autograder.sandbox.search.results import same
from autograder.sandbox.search.running import ENDLESS, FAILURES, Bench, GivenUp, Returned, limit_memory
from autograder.student.lines import Block, tidy
from autograder.student.stepping import COUNTED

_LEAST_STEPS, _MOST_ENDLESS = 100_000, 2  # for a student's function on one small call
_MOST_HEAVY_WORK, _LEAST_VOTERS = 250_000, 8
_TIMES_THE_SOLUTION = 10  # the work that a fix may take on a check
_COSTLY_CHECK = 100  # calls into libraries


def serve(request: str) -> str:
    name, arguments = json.loads(request)
    handlers: list[Callable[..., Any]] = [examples, votes, solution_costs, results, fix]
    return json.dumps(next(each for each in handlers if each.__name__ == name)(**arguments))


def _blocks(program: list[list[str]]) -> tuple[Block, ...]:
    return tuple(map(tuple, program))


def _example(data: list[Any]) -> Example:
    example = Example(*data)
    return example._replace(expected=Returned(*example.expected))


def examples(given: list[str], model: list[list[str]], functions: list[str], visible: list[str], task: str) -> Any:
    """This fork holds the solution, and nothing of any student's."""
    return make_examples(given, list(_blocks(model)), functions, visible, task)


def votes(given: list[str], programs: list[Any], examples: list[Any], most_against: int) -> list[list[int]]:
    """For each example, how many right answers differ from the solution: in value, and in the type of that value.

    Where the calls are heavy work, the first answers stand for the rest.
    """
    bench, tried = Bench(given), list(map(_example, examples))
    against = [[0, 0] for _ in tried]
    limit_memory()
    voted = 0
    for number, (program, weight) in enumerate(programs):
        if number >= _LEAST_VOTERS and bench.heavy_work > _MOST_HEAVY_WORK:
            scale = sum(weight for _, weight in programs) / voted
            return [[round(count * scale) for count in counts] for counts in against]
        voted += weight
        with suppress(*FAILURES):  # one that cannot be loaded has no vote
            bench.load(_blocks(program))
            for example, count in zip(tried, against, strict=True):
                if count[0] <= most_against:
                    got = bench.call(example.function, example.arguments, 2000 + 50 * example.steps, watching=False)
                    if got.error or not same(got.value, example.expected.value, strictly=True):
                        count[0] += weight * bool(got.error or not same(got.value, example.expected.value))
                        count[1] += weight
                    elif example.expected.value is None:  # its work is what it does to its arguments
                        got = bench.call(example.function, example.arguments, 2000 + 50 * example.steps)
                        count[0] += weight * (got.arguments != example.expected.arguments)
    return against


def solution_costs(given: list[str], model: list[list[str]], tests: list[list[str]], spec: str | None) -> Any:
    """This fork holds the solution and the hidden tests, and nothing of any student's."""
    bench = Bench(given)
    return Checker(bench).costs(_blocks(model), _graded_checks(bench, tests, spec))


def results(given: list[str], program: list[list[str]], calls: list[list[str]]) -> list[Returned]:
    """This fork holds one student's code and nothing secret, so they may read what it returns."""
    bench, found = Bench(given), list[Returned]()
    limit_memory()
    with suppress(GivenUp):
        bench.load(_blocks(program))
        for function, arguments in calls:
            found.append(bench.call(function, arguments, _LEAST_STEPS))
            if sum(each.error == ENDLESS for each in found) >= _MOST_ENDLESS:
                break
    return found


def fix(
    given: list[str],
    program: list[list[str]],
    locked: list[int],
    model: list[list[str]],
    right: dict[str, list[Any]],
    tests: list[list[str]],
    spec: str | None,
    costs: list[Any],
    examples: list[Any],
    shown: list[Any] | None,
    budget: int,
) -> dict[str, Any]:
    """This fork holds the solution, the hidden tests and classmates' code. No text from it may reach a student."""
    bench, theirs = Bench(given), tuple(map(tidy, _blocks(program)))  # this Python may lay code out otherwise
    checks = [_example_check(bench, _example(each)) for each in examples]
    graded = zip(_graded_checks(bench, tests, spec), costs, strict=True)
    checks += [check.allow(_TIMES_THE_SOLUTION, cost) for check, cost in graded if cost]
    checker = Checker(bench)
    order = list(
        dict.fromkeys(name for block in model for name in {c.function for c in checks} if _defines(block, name))
    )
    checks.sort(key=lambda check: order.index(check.function))
    limit_memory()
    lenders = {name: [(tuple(block), tuple(shape)) for block, shape in pairs] for name, pairs in right.items()}
    search = Search(checker, lenders, locked, costly=any(cost and cost[1] > _COSTLY_CHECK for cost in costs))
    if not (fixed := search.fix(theirs, checks, budget)):
        return {"program": search.helpful.program, "slips": search.helpful.slips} if search.helpful else {}
    cures = bool(shown and checker.passes(fixed.program, [_example_check(bench, _example(shown), strictly=True)]))
    return {"program": fixed.program, "slips": fixed.slips, "passes": True, "cures": cures}


def _defines(block: list[str], name: str) -> bool:
    return any(line.startswith((f"def {name}(", f"class {name}(", f"class {name}:")) for line in block)


def _example_check(bench: Bench, example: Example, strictly: bool = False) -> Check:
    watching = strictly or example.expected.arguments is not None

    def passes() -> bool:
        value, arguments = bench.evaluate(example.function, example.arguments, watching)
        return same(value, example.expected.value, strictly) and arguments == example.expected.arguments

    return Check(example.function, passes, required=False).allow(_TIMES_THE_SOLUTION, (example.steps, 0))


def _graded_checks(bench: Bench, tests: list[list[str]], spec: str | None) -> list[Check]:
    return list(_case_checks(bench, spec) if spec else _test_checks(bench, tests))


def _test_checks(bench: Bench, tests: list[list[str]]) -> Iterator[Check]:
    def passes(code: Any) -> bool:
        exec(code, bench.names)
        return True

    for function, source in tests:
        yield Check(function, partial(passes, compile(source, f"{COUNTED} test>", "exec", optimize=0)), required=True)


def _case_checks(bench: Bench, text: str) -> Iterator[Check]:
    from autograder.student.calls import Sink, call_one  # only a course that uses `score` is sure to have NumPy
    from autograder.student.spec import Case, load_specs
    from autograder.student.values import count_values

    (spec,) = load_specs(text).values()
    sys.stdout = sys.stderr = sink = Sink()  # for good, since this fork does nothing else
    warnings.simplefilter("ignore")

    def passes(case: Case) -> bool:
        outcome = call_one(spec.trial.attempt(bench.names[spec.name]), case.arguments, sink)
        if not (passed := spec.passes(case, outcome)) and outcome.error:
            raise NameError if outcome.error in ("NameError", "UnboundLocalError") else RuntimeError
        return passed

    for case in spec.examples:  # a loop may do what the solution does in one line
        yield Check(spec.name, partial(passes, case), True, 2000 + 60 * count_values([case.arguments, case.expected]))
