"""Calls to try a student's function on, with the solution's results. No student's code and no hidden test is here."""

import ast
import inspect
import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice, product
from typing import Any, NamedTuple

from autograder.sandbox.search.habits import Arguments, Habits
from autograder.sandbox.search.inputs import size_of, variations
from autograder.sandbox.search.results import freeze, is_definite, written
from autograder.sandbox.search.running import FAILURES, Bench, Returned
from autograder.student.lines import Block

_MOST_SEEDS, _MOST_STEPS, _MOST_CHARACTERS, _MOST_ITEMS = 12, 5000, 200, 8
_MOST_HEAVY_WORK, _ROUNDS = 100_000, 16  # for each function
_GUESSES = [3, [3, 1, 2], "ab ba", 0.5, {"a": 1, "b": 2}, ["ab", "c"], [[1, 2], [3, 4]]]


class Example(NamedTuple):
    function: str
    arguments: str  # the text between the call's brackets
    expected: Returned
    steps: int
    unusual: list[str]  # the habits of the visible calls that it breaks


def make_examples(
    given: list[str], model: list[Block], functions: list[str], visible: list[str], task: str
) -> list[Example]:
    """The likeliest to be inside the task come first, and among those the smallest."""
    bench = Bench(given)
    bench.load(model)
    recorded = _recorded_calls(bench, [name for name in bench.names if name in functions], visible)
    bench.load(model)
    recorded = {name: _with_options(bench.names[name], calls) for name, calls in recorded.items()}
    known = {name: value for calls in recorded.values() for call in calls[::-1] for name, value in call.items()}
    habits = Habits([call for calls in recorded.values() for call in calls])
    numbers = [float(each) for each in dict.fromkeys(re.findall(r"(?<![\w.])\d{1,6}(?:\.\d{1,4})?", task))]
    constants = [
        node.value
        for block in model
        for node in ast.walk(ast.parse("\n".join(block)))
        if isinstance(node, ast.Constant)
    ]
    words = {each for each in constants if isinstance(each, str) and re.search(f"[\"'`]{re.escape(each)}[\"'`]", task)}
    found = []
    for function, calls in recorded.items():
        bench.load(model)
        seeds = calls or list(_guessed_calls(bench, function, known))
        own = habits if calls else Habits([*seeds, *(call for each in recorded.values() for call in each)])
        # A visible call may be on the assignment's own data, and its result the very answer that a test hides.
        drawn = [call for call in variations(seeds, own, numbers, words) if call not in calls] if seeds else []
        made = {
            place: _example(bench, function, drawn[place], own.broken_by(drawn[place]) + ["guessed"] * (not calls))
            for place in _affordable(bench, len(drawn))
        }
        tried = [(made[place], drawn[place]) for place in sorted(made)]
        kept = [(example, size_of(["tuple", list(call.values())])) for example, call in tried if example]
        if len({repr(example.expected) for example, _ in kept}) > 1:  # or else any result would give the answer away
            found += kept
    return [example for example, _ in sorted(found, key=lambda pair: (len(pair[0].unusual), pair[1]))]


def _affordable(bench: Bench, count: int) -> Iterator[int]:
    """Every place in a list or, if trying them proves heavy work, an even spread of them."""
    limit = bench.heavy_work + _MOST_HEAVY_WORK
    for start in range(_ROUNDS):
        if bench.heavy_work < limit:
            yield from range(start, count, _ROUNDS)


def _example(bench: Bench, function: str, call: Arguments, unusual: list[str]) -> Example | None:
    """None where the solution fails, warns, is slow or does not repeat itself."""
    parameters = list(inspect.signature(bench.names[function]).parameters.values())
    texts = []
    for place, (name, value) in enumerate(call.items()):
        in_place = parameters[place].name == name and parameters[place].kind != inspect.Parameter.KEYWORD_ONLY
        texts.append(("" if in_place else f"{name}=") + _source(value))
    if len(arguments := ", ".join(texts)) > _MOST_CHARACTERS:
        return None
    with warnings.catch_warnings(), suppress(Exception):
        warnings.simplefilter("error", RuntimeWarning)
        result = bench.call(function, arguments, _MOST_STEPS)
        if result.error or not is_definite(result.value):
            return None
        if bench.call(function, arguments, _MOST_STEPS, watching=False).value == result.value:
            return Example(function, arguments, result, bench.meter.steps, unusual)
    return None


def _source(frozen: Any) -> str:
    match frozen:
        case ["code", source]:
            return str(source)
        case ["Series", items]:
            return f"pd.Series({written(['list', items])})"
    return written(frozen)


def _with_options(function: Any, calls: list[Arguments]) -> list[Arguments]:
    """With one more call, which spells out the plain defaults so that they are varied too."""
    parameters = inspect.signature(function).parameters.values()
    options = {each.name: each.default for each in parameters if isinstance(each.default, int | float)}
    if not calls or options.keys() <= {name for call in calls for name in call}:
        return calls
    full = options | calls[0]
    return [*calls, {each.name: full[each.name] for each in parameters if each.name in full}]


def _recorded_calls(bench: Bench, functions: Sequence[str], visible: Sequence[str]) -> dict[str, list[Arguments]]:
    """Run what students can see, and note what it passes to each function."""
    real = {name: bench.names[name] for name in functions if inspect.isfunction(inspect.unwrap(bench.names[name]))}
    calls: dict[str, list[Arguments]] = {name: [] for name in real}
    lambdas = [node for source in visible for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Lambda)]

    def recorder(name: str) -> Any:
        def record(*positional: Any, **named: Any) -> Any:
            with suppress(TypeError, LookupError):
                bound = inspect.signature(real[name]).bind(*positional, **named)
                call = {key: _as_seed(value, bench.given, lambdas) for key, value in bound.arguments.items()}
                kinds = {bound.signature.parameters[key].kind for key in call}
                usable = call and not kinds & {inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD}
            bench.names.update(real)  # the calls that the solution itself makes are not the student's to see
            try:
                result = real[name](*positional, **named)
            finally:
                bench.names.update(recorders)
            if locals().get("usable") and call not in calls[name] and len(calls[name]) < _MOST_SEEDS:
                calls[name].append(call)
            return result

        return record

    bench.names.update(recorders := {name: recorder(name) for name in real})
    for source in visible:
        with suppress(*FAILURES):
            bench.run(10**6, exec, source, bench.names)
    return calls


def _as_seed(value: Any, given: Mapping[str, Any], lambdas: Sequence[ast.Lambda]) -> Any:
    """The start of the value, frozen, or else code that names it. Raises LookupError if there is neither."""
    kind = type(value).__name__
    if kind == "DataFrame":
        frozen = [kind, freeze(value.head(_MOST_ITEMS).to_dict("list"))[1]]
    elif kind == "Series":
        frozen = [kind, freeze(value.head(_MOST_ITEMS).tolist())[1]]
    elif not is_definite(frozen := freeze(value)) and kind in ("list", "tuple", "str", "ndarray"):
        frozen = freeze(value[(slice(_MOST_ITEMS),) * value.ndim] if kind == "ndarray" else value[: 5 * _MOST_ITEMS])
    if is_definite(frozen):
        return frozen
    names = [name for name, each in given.items() if each is value]
    if kind == "builtin_function_or_method" and value.__module__ in ("builtins", *given):
        names.append(f"{value.__module__}.{value.__name__}".removeprefix("builtins."))
    for source in map(ast.unparse, lambdas):
        code = compile(source, "<lambda>", "eval").co_consts[0]
        if kind == "function" and all(getattr(code, k) == getattr(value.__code__, k) for k in ("co_code", "co_consts")):
            names.append(source)
    return ["code", names[0]]


def _guessed_calls(bench: Bench, function: str, known: Arguments) -> Iterator[Arguments]:
    """With no visible call to go by: what other functions take under the same names, or else whatever works."""
    parameters = inspect.signature(bench.names[function]).parameters.values()
    names = [each.name for each in parameters if each.default is each.empty and each.kind == each.POSITIONAL_OR_KEYWORD]
    guesses = [freeze(each) for each in _GUESSES]
    if "np" in bench.names:
        guesses.insert(2, ["array", [3.0, 1.0, 2.0]])
    for values in islice(product(*([known[name]] if name in known else guesses for name in names)), 300):
        if names and _example(bench, function, call := dict(zip(names, values, strict=True)), []):
            yield call
            return
