"""Damage notebooks at random, repair them, and score them by plain `exec`. `python -m tests.submissions.mixes 5000`."""

import json
import random
import sys
import tempfile
from collections import Counter
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell

from autograder.course.assignment import load_assignment
from autograder.course.course import Course
from autograder.submissions.cells import read_cells
from autograder.submissions.repair.rebuild import repair
from tests import courses
from tests.submissions import damage


def answer(grade_id, model, given=""):
    source = f"{given}### BEGIN SOLUTION\n{model}\n### END SOLUTION"
    return courses.tagged(new_code_cell(source), grade_id, solution=True)


def sums():
    """Every question asks for `answer`, and every visible test reads the same."""
    cells = [courses.given("setup", "import math")]
    for n in range(4):
        cells += [new_markdown_cell(f"Question {n}"), answer(f"q{n}", f"answer = math.fsum([{n}, 1])")]
        cells.append(courses.graded(f"q{n}_test", "assert answer > 0", f"assert answer == {n + 1}"))
    return cells, {f"q{n}": ["answer = 99"] for n in range(4)}


def choices():
    """The same, but one question's wrong answer is another's right one, so a mix-up can earn points."""
    cells = [courses.given("setup", "options = 'ab'")]
    for n, key in enumerate("abba"):
        cells += [new_markdown_cell(f"Question {n}"), answer(f"q{n}", f"answer = options[{'ab'.index(key)}]  # {n}")]
        cells.append(courses.graded(f"q{n}_test", "assert answer in options", f"assert answer == {key!r}"))
    return cells, {f"q{n}": [f"answer = {wrong!r}", None] for n, wrong in enumerate("baab")}


def lab():
    """Functions and variables that build on each other, stubs that give code, and two names that are asked twice."""
    text, test = new_markdown_cell, courses.graded
    cells = [text("# Rainfall"), courses.given("setup", "import statistics as st\nraw = [3, None, 8, 1, None, 4]")]
    cells += [text("## Clean"), answer("clean", "data = [x for x in raw if x is not None]")]
    cells += [test("clean_test", "assert None not in data", "assert data == [3, 8, 1, 4]"), new_code_cell("unit = 10")]
    cells += [text("## Scale"), courses.solution("scale", "xs", "return [x * unit for x in xs]")]
    cells += [test("scale_test", "assert scale([]) == []", "assert scale([2]) == [20]")]
    cells += [text("Your turn."), answer("mean", "result = st.mean(data) + shift", "shift = 0\n")]
    cells += [test("mean_test", "assert result > 0", "assert result == 4")]
    cells += [text("Your turn."), answer("count", "result = len(data)"), answer("top", "peak = max(scale(data))")]
    cells += [test("count_test", "assert isinstance(result, int)", "assert result == 4")]
    cells += [test("top_test", "assert peak", "assert peak == 80"), text("## Again, without the largest")]
    cells += [answer("trim", "data = sorted(data)[:-1]"), test("trim_test", "assert len(data) == 3"), text("The end.")]
    mistakes = {"clean": ["data = [x or 0 for x in raw]"], "scale": ["def scale(xs):\n    return xs", None]}
    mistakes |= {"mean": ["result = st.median(data)", None], "count": ["result = len(raw)", None]}
    return cells, mistakes | {"top": ["peak = max(data)", None], "trim": ["data = data[:2]", None]}


def quiz():
    """No prose, the question in the stub's comments, a class, and two functions that are both called `f`."""
    test = courses.graded
    cells = [courses.given("setup", "words = 'the cat sat on the mat'.split()")]
    for name, question, model, key in [
        ("total", "How many words?", "len(words)", 6),
        ("kinds", "How many different words?", "len(set(words))", 5),
        ("long", "How many have three letters?", "sum(len(w) == 3 for w in words)", 5),
    ]:
        cells.append(answer(name, f"ans = {model}", f"# {question}\nans = None\n"))
        cells.append(test(f"{name}_test", "assert isinstance(ans, int)", f"assert ans == {key}"))
    bag = "class Bag:\n    def size(self):\n        ### BEGIN SOLUTION\n        return 0\n        ### END SOLUTION"
    cells += [courses.tagged(new_code_cell(bag), "bag", solution=True), test("bag_test", "assert Bag().size() == 0")]
    for name, body, key in [("twice", "return 2 * x", 4), ("square", "return x * x", 4)]:
        cells += [courses.tagged(courses.solution("f", "x", body), name, solution=True)]
        cells += [test(f"{name}_test", f"# {name}\nassert f(0) == 0", f"assert f(2) == {key}")]
    mistakes = {"total": ["ans = 5", None], "kinds": ["ans = 6", None], "long": ["ans = 6", "ans = None\nasn = 5"]}
    return cells, mistakes | {
        "bag": ["class Bag: ...", None],
        "twice": ["def f(x): return x"],
        "square": ["f = abs", None],
    }


def tutorial():
    """Examples that use the answers' names, two tests for an answer, a given cell between, and a long preamble."""
    text, code, test = new_markdown_cell, new_code_cell, courses.graded
    cells = [text("# Lists"), text("Name:"), courses.given("setup", "prices = {'tea': 2, 'bun': 3, 'jam': 5}")]
    cells += [text("An example:"), code("x = [name for name in prices]\nprint(x)"), text("### Exercise")]
    cells += [answer("dear", "x = [k for k, v in prices.items() if v > 2]"), text("Check your work:")]
    cells += [test("dear_test", "assert isinstance(x, list)"), test("dear_more", "", "assert x == ['bun', 'jam']")]
    cells += [text("### Exercise"), answer("bill", "low, high = min(prices.values()), max(prices.values())")]
    cells += [courses.given("use", "width = high - low"), text("Check your work:")]
    cells += [test("bill_test", "assert low < high", "assert width == 3"), code(""), text("### Exercise")]
    cells += [courses.solution("cost", "basket", "return sum(prices[k] for k in basket)")]
    cells += [test("cost_test", "assert cost([]) == 0", "assert cost(['tea', 'tea']) == 4"), text("### Exercise")]
    cells += [answer("cheap", "x = [k for k in prices if cost([k]) < high]"), text("Check your work:")]
    cells += [test("cheap_test", "assert isinstance(x, list)", "assert x == ['tea', 'bun']")]
    mistakes = {"dear": ["x = ['tea', 'bun']", None], "bill": ["low = 0\nhigh = 9", None]}
    return cells, mistakes | {"cost": ["def cost(basket): return 0", None], "cheap": ["x = ['bun', 'jam']", None]}


class Paper:
    """An assignment. `mistakes` lists wrong answers by grade id, with None for a blank."""

    def __init__(self, root, cells, mistakes):
        courses.make_course(root, cells)
        self.slots = load_assignment(Course.open(root), "hw").notebooks[0].slots
        self.release, self.right, self.mistakes = courses.released(root), json.dumps(courses.solved(root)), mistakes

    def work(self, rng):
        sheet = damage.Sheet(nbformat.from_dict(json.loads(self.right)), self.release)
        for name, wrong in self.mistakes.items():
            if rng.random() < 0.3:
                sheet.named[name].source = rng.choice(wrong) or sheet.stubs[name]
        return sheet

    def marks(self, sheet):
        """By test: whether it passed, or None if it goes to a marker. The better of the two versions counts."""
        repaired = repair(self.slots, read_cells("sheet.ipynb", json.dumps(sheet.notebook).encode()))
        runs = [self._run(version.cells) for version in (repaired, repaired.literal) if version]
        return max(runs, key=lambda marks: sum(filter(None, marks.values())))

    def _run(self, cells):
        names, marks, doubtful = {}, {}, {cell.slot for cell in cells if cell.in_doubt}
        for cell in (cell for cell in cells if cell.kind == "code"):
            try:
                with redirect_stdout(StringIO()):
                    exec(cell.source, names)
                passed = True
            except Exception:
                passed = False
            if cell.slot is not None and (slot := self.slots[cell.slot]).role == "test":
                marks[slot.grade_id] = None if doubtful.intersection(slot.answers) else passed
        return marks

    def trial(self, seed, edits=damage.EDITS):
        """What the work has earned, what it gets after two to six edits, and the edits."""
        rng = random.Random(seed)
        sheet = self.work(rng)
        earned = self.marks(sheet)
        mix = [(rng.choice(edits), rng.choice(list(self.mistakes))) for _ in range(rng.randint(2, 6))]
        for edit, name in mix:
            edit(sheet, name)
        return earned, self.marks(sheet), [(edit.__name__, name) for edit, name in mix]

    def tally(self, seeds, edits=damage.EDITS):
        """The wrong scores, and counts of parts and notebooks."""
        wrong, counts = [], Counter()
        for seed in seeds:
            earned, got, mix = self.trial(seed, edits)
            assert None not in earned.values()
            if any(got[test] not in (earned[test], None) for test in earned):
                wrong.append((seed, mix, earned, got))
            to_mark = list(got.values()).count(None)
            counts.update(parts=len(got), parts_to_mark=to_mark, notebooks=1, notebooks_to_mark=bool(to_mark))
        return wrong, counts


SHAPES = [sums, choices, lab, quiz, tutorial]

if __name__ == "__main__":
    for shape in (each for each in SHAPES if each.__name__ in sys.argv[2:] or not sys.argv[2:]):
        with tempfile.TemporaryDirectory() as folder:
            wrong, counts = Paper(Path(folder), *shape()).tally(range(int(sys.argv[1])), damage.EDITS + damage.DRAGS)
        print(f"{shape.__name__}: {len(wrong)} wrong; {dict(counts)}", *wrong[:8], sep="\n  ")
