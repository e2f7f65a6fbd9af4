"""How an answer is tried: the same in the sandbox, in `check` and on the reference. It holds no answer."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any

from .calls import Outcome, call_each
from .cost import Meter
from .restrictions import watched
from .values import fresh, from_data, plain, to_data


@dataclass(frozen=True)
class Trial:
    called: bool = True  # otherwise the answer is only read
    probe: Any = None  # a function of the answer and a case's arguments or, in another process, the recipe for one
    shown: str = ""  # the source of an author's probe
    raises: list[str] = field(default_factory=list)  # exceptions that stand for their subclasses too
    forbidden: list[str] = field(default_factory=list)
    steps: list[int] = field(default_factory=list)  # the most that each case may take
    growth: list[float] = field(default_factory=list)  # and how many times the steps of the first case

    def run(self, answer: Any, cases: Sequence[Sequence[Any]]) -> list[Outcome]:
        return call_each(self.attempt(answer), cases)

    def attempt(self, answer: Any) -> Callable[..., Any]:
        """A function of one case's arguments."""
        return answer if vars(self) == _USUAL else _Attempt(self, answer)

    def probe_call(self, name: str, arguments: str) -> str:
        """Code that runs the author's probe on an answer."""
        given = ", ".join(filter(None, (name, arguments)))
        if self.shown.startswith("def "):
            return f"{self.shown}\n{self.shown[4 : self.shown.index('(')]}({given})"
        return f"({self.shown})({given})"

    def to_data(self) -> dict[str, Any]:
        return {name: to_data(value) for name, value in vars(self).items() if value != _USUAL[name]}

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> "Trial":
        return cls(**{name: from_data(value, trusted=True) for name, value in data.items()})


_USUAL = vars(Trial())


def request_data(trial: Trial, cases: Sequence[Sequence[Any]]) -> Any:
    return {"trial": trial.to_data(), "cases": [to_data(list(case)) for case in cases]}


def prepared(answer: Any, request: Any) -> tuple[Callable[..., Any], list[Any]]:
    """The function to call and its cases, for `request_data`. A bare list is just the cases."""
    if not isinstance(request, dict):
        request = {"trial": {}, "cases": request}
    return Trial.from_data(request["trial"]).attempt(answer), from_data(request["cases"], trusted=True)


class _Attempt:
    def __init__(self, trial: Trial, answer: Any) -> None:
        self._trial, self._answer = trial, answer
        self._probe = fresh(trial.probe)
        written = [each for each in (answer, *_methods(answer)) if hasattr(each, "__code__")] if trial.called else []
        self.__code__ = written[0].__code__ if written else None  # tells `call_each` which file is the answer's
        self._home = getattr(written[0], "__globals__", None) if written else None
        self.meter = Meter(trial.steps, trial.growth, self._home) if trial.steps else None

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        try:
            with ExitStack() as guards:
                if self._trial.forbidden:
                    guards.enter_context(watched(self._trial.forbidden, self._home))
                if self.meter:
                    guards.enter_context(self.meter.counting())
                return plain(self._result(arguments, keywords))  # a generator does its work as it is read
        except Exception as error:
            name = expected_name(error, self._trial.raises)
            if name in (None, type(error).__name__):
                raise
            raise type(str(name), (Exception,), {})(str(error)).with_traceback(error.__traceback__) from None

    def _result(self, arguments: Sequence[Any], keywords: dict[str, Any]) -> Any:
        if self._probe:
            return self._probe(self._answer, *arguments, **keywords)
        return self._answer(*arguments, **keywords) if self._trial.called else self._answer


def _methods(answer: Any) -> list[Any]:
    return list(vars(answer).values()) if isinstance(answer, type) else []


def expected_name(error: BaseException, names: Sequence[str]) -> str | None:
    """Which of these exceptions it is, or is a subclass of."""
    # An answer that has not been written does not raise RuntimeError, whatever Python's classes say.
    classes = [NotImplementedError] if isinstance(error, NotImplementedError) else type(error).__mro__
    return next((each.__name__ for each in classes if each.__name__ in names), None)
