"""Which steps of a derivation earn their points. A slip costs its own step, and no later one that follows from it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from autograder.judge.typed import digest, for_a_marker
from autograder.judge.verdict import Verdict
from autograder.student.diagnosis import Finding
from autograder.student.formulas.comparing import Comparison
from autograder.student.formulas.derivations import Derivation, Work, typeset
from autograder.student.formulas.forms import unmet
from autograder.student.formulas.points import inputs_of
from autograder.student.formulas.reading import read
from autograder.student.formulas.steps import Line
from autograder.student.formulas.tree import free_names, walk
from autograder.student.kinds.derivation import FAILS, FOLLOWS, TRY_THE_NUMBERS
from autograder.student.spec import Mistake


class Checkpoint(NamedTuple):
    line: Line
    weight: float
    wrong: dict[Mistake, Line]


@dataclass
class Ruling:
    """On one step. It is earned if nothing is said against it."""

    label: str
    lost: str = ""
    doubt: str = ""  # it holds none of the student's text
    slips: list[int] = field(default_factory=list)
    numbers: str = ""
    mistake: Mistake | None = None
    is_carried: bool = False  # it follows rightly from a wrong line
    notes: dict[int, str] = field(default_factory=dict)


class StepCredit:
    def __init__(self, derivation: Derivation, checkpoints: Mapping[str, Checkpoint]) -> None:
        self._derivation, self.checkpoints = derivation, checkpoints

    def rule_on(self, work: Work) -> Ruling:
        label, checkpoint = work.step.label, self.checkpoints[work.step.label].line
        ruling = Ruling(label)
        if work.lines and work.is_adrift:
            ruling.lost = f"The step `{label}` has nothing to follow from, since `{work.step.after}` is not finished."
            return ruling
        self._follow(work, ruling)
        if ruling.lost or ruling.doubt:
            return ruling
        if needs := self._derivation.unfinished(work):
            ruling.lost = f"The step `{label}` is not finished: {needs}."
        elif not self._is_grounded(work) or not (work.end and self._matches(work, work.end, checkpoint)):
            self._carry(work, ruling)
        return ruling

    def _matches(self, work: Work, line: Line, other: Line) -> bool:
        return bool(self._derivation.rule(work.step).continues(line, other).same)

    def _follow(self, work: Work, ruling: Ruling) -> None:
        checkpoint = self.checkpoints[work.step.label]
        for place, (line, own) in enumerate(self._derivation.follow(work)):
            result = own or self._derivation.rule(work.step).continues(line, checkpoint.line)
            if result.same or self._recovers(work, place, ruling):
                ruling.notes.setdefault(line.number, FOLLOWS if result.same and own else "✓ right")
            elif result.same is None:
                ruling.doubt = ruling.doubt or f"Line {line.number} cannot be checked: {result.reason}"
            elif self._may_be_a_remark(work, place):
                ruling.doubt = f"Line {line.number} is true in itself, and may be a remark beside the derivation"
            else:
                self._charge(work, line, own, ruling)
        ruling.doubt = "" if ruling.lost else ruling.doubt  # the step is lost either way

    def _may_be_a_remark(self, work: Work, place: int) -> bool:
        """An identity such as `sum(t) = 1`, after which the step goes on to the right result."""
        line, end = work.lines[place], work.end
        sides = [each for each in work.lines if each.number == line.number]
        if len(sides) < 2 or line.is_equation or not end or end.number <= line.number:
            return False
        is_identity = all(self._matches(work, each, line) for each in sides)
        return is_identity and self._matches(work, end, self.checkpoints[work.step.label].line)

    def _recovers(self, work: Work, place: int, ruling: Ruling) -> bool:
        """A line that goes back to what was right is no second slip. A bare result after a mere token is no return."""
        line, rule = work.lines[place], self._derivation.rule(work.step)
        if ruling.slips and work.source and rule.opens(line, work.source).same:
            return True
        return self._is_grounded(work) and self._matches(work, line, self.checkpoints[work.step.label].line)

    def _is_grounded(self, work: Work) -> bool:
        after, source = work.step.after, work.source
        return not after or self._is_substantial(work) or (source is not None and self._is_right(after, source))

    def _charge(self, work: Work, line: Line, own: Comparison | None, ruling: Ruling) -> None:
        if not ruling.slips:
            # Numbers from a checkpoint would give it away.
            ruling.lost = (
                f"Line {line.number} {'does not follow' if own else 'is not the expression that is asked for'}."
            )
            ruling.numbers = own.reason if own else ""
            listed = self.checkpoints[work.step.label].wrong.items()
            ruling.mistake = next((mistake for mistake, wrong in listed if self._matches(work, line, wrong)), None)
        ruling.slips.append(line.number)
        ruling.notes[line.number] = FAILS if own else "✗ not right"

    def _carry(self, work: Work, ruling: Ruling) -> None:
        """Every line follows, but not from the expected line or not to the expected result."""
        step, source = work.step, work.source
        if not (step.after and source) or self._is_right(step.after, source):
            ruling.doubt = f"The step `{step.label}` follows, but does not end in the expected result"
        elif (
            not self._has_variable(work)
            or not work.lines
            or (work.end and work.end.tree == source.tree and not self._is_substantial(work))
        ):
            ruling.lost = f"The step `{step.label}` only carries over the wrong {source.name}."
        elif not self._is_substantial(work) or (
            step.rule == "equal" and not unmet(source.tree, step.form, step.without)
        ):
            ruling.doubt = f"A slip before the step `{step.label}` left little to do in it"
        else:
            ruling.is_carried = True

    def _is_right(self, label: str, line: Line) -> bool:
        step = next(each for each in self._derivation.steps if each.label == label)
        return bool(self._derivation.rule(step).continues(line, self.checkpoints[label].line).same)

    def _inputs(self, line: Line) -> set[str]:
        return set(inputs_of(free_names(line.tree), self._derivation.points[0]))

    def _has_variable(self, work: Work) -> bool:
        names = free_names(read(work.step.variable, self._derivation.symbols)[0])[:1] if work.step.variable else []
        right = self._inputs(self.checkpoints[work.step.after].line)
        return work.source is not None and right.intersection(names) <= self._inputs(work.source)

    def _is_substantial(self, work: Work) -> bool:
        """Whether the line that it works from is a real attempt, which leaves a task of about the intended size."""
        right, source = self.checkpoints[work.step.after].line, work.source
        if source is None or not self._has_variable(work):
            return False
        size, right_size = (len(list(walk(line.tree))) for line in (source, right))
        return 3 * size >= right_size and 2 * len(self._inputs(source)) >= len(self._inputs(right))


def assess_steps(credit: StepCredit, works: Sequence[Work]) -> tuple[Verdict, Finding]:
    rulings = [credit.rule_on(work) for work in works]
    if doubt := next((ruling.doubt for ruling in rulings if ruling.doubt), None):
        return for_a_marker(doubt)
    read_as = typeset(works, {number: note for ruling in rulings for number, note in ruling.notes.items()})
    if not (lost := [ruling for ruling in rulings if ruling.lost]):
        return Verdict(1.0), Finding("Every line follows.", read_as=read_as)
    weights = {label: checkpoint.weight for label, checkpoint in credit.checkpoints.items()}
    share = sum(weights[ruling.label] for ruling in rulings if not ruling.lost) / sum(weights.values())
    mistake = next((ruling.mistake for ruling in lost if ruling.mistake), None)
    said = [sentence for ruling in lost for sentence in (ruling.lost, ruling.numbers) if sentence]
    said.append(f"That costs the {'step' if len(lost) == 1 else 'steps'} {_labels(lost)}.")
    if carried := [ruling for ruling in rulings if ruling.is_carried]:
        said.append(f"You went on rightly from there, so you keep the points for {_labels(carried)}.")
    finding = Finding(" ".join(said), read_as=read_as)
    finding.try_next = TRY_THE_NUMBERS if lost[0].numbers else "Read again what that step asks for."
    if mistake:
        finding.name_mistake(mistake)
    behaviour = digest([(ruling.label, bool(ruling.slips)) for ruling in lost], mistake and mistake.name)
    return Verdict(share, mistake=mistake, behaviour=behaviour), finding


def _labels(rulings: Sequence[Ruling]) -> str:
    return ", ".join(f"`{ruling.label}`" for ruling in rulings)
