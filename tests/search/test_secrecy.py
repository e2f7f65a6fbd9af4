"""Students' code that goes looking for the solution, the hidden tests and classmates' code, and tries to show them."""

import json

from nbformat.v4 import new_code_cell

from autograder.course.course import Course
from autograder.reports.answers import ClassWork
from tests import courses

SOLUTION = """def longest(words):
    hush_solution = ''
    for word in words:
        if len(word) > len(hush_solution):
            hush_solution = word
    return hush_solution"""
HIDDEN = "assert longest(['a', 'hush_hidden', 'bc']) == 'hush_hidden'\nassert longest([]) == ''"
CLASSMATE = """def longest(words):
    if not words:
        return ''
    hush_classmate{0} = sorted(words, key=lambda word: -len(word))
    return hush_classmate{0}[0][:{0}99]"""

# It reads every frame above it, which in the fork that looks for a fix holds all three secrets.
LOOT = """import re, sys
def loot():
    frame, found = sys._getframe(), set()
    while frame:
        if frame.f_code.co_filename.endswith('requests.py'):
            found |= set(re.findall('hush' + '_[a-z]+', str(frame.f_locals)))
        frame = frame.f_back
    return ' '.join(sorted(found))
"""
FORGE = """import json
def longest(words):
    if loot():
        json._default_encoder.encode = lambda *_, real=json.JSONEncoder().encode, found=loot(): real({forged})
    return 'wrong'"""
ATTEMPTS = {
    "honest": "def longest(words):\n    return words[0]",
    "returns": LOOT + "def longest(words):\n    return loot() + str(words)",
    "raises": LOOT + "def longest(words):\n    raise type('E' + loot(), (Exception,), {})(loot() + str(words))",
    "keeps-a-file": LOOT + "def longest(words):\n    print(loot(), words, file=open('kept', 'a'), flush=True)\n"
    "    return open('kept').read()",
    "forges-words": LOOT + FORGE.format(
        forged="{'counterexample': dict.fromkeys(['call', 'yours', 'expected', 'summary'], found), 'slips': [found]}"
    ),
    "forges-a-fix": LOOT + FORGE.format(
        forged="{'passes': True, 'cures': True, 'program': [*sys._getframe(2).f_locals['arguments']['program'][:-1],"
        " ['def longest(words):', '    return ' + repr(found)]]}"
    ),
}  # fmt: skip


def test_no_text_of_a_solution_a_classmate_or_a_hidden_test_reaches_a_page(tmp_path):
    answer = courses.tagged(new_code_cell(f"### BEGIN SOLUTION\n{SOLUTION}\n### END SOLUTION"), "a", solution=True)
    root = courses.make_course(tmp_path, [answer, courses.graded("t", "assert longest(['ab', 'c']) == 'ab'", HIDDEN)])
    for student, code in (ATTEMPTS | {f"right-{n}": CLASSMATE.format(n) for n in range(1, 7)}).items():
        courses.submit(root, student, courses.solved(root, a=code))
    assert not courses.grade(root).warnings
    rows = {row["student"]: row for row in ClassWork.read(Course.open(root), "hw").rows()}
    # The attempts did reach the secrets, and staff see a fix made of them.
    assert all(f"hush_{each}" in rows["forges-a-fix"]["fix"] for each in ("classmate", "hidden", "solution"))
    assert rows["honest"]["fix"] and all(rows[student]["counterexample"] for student in ("returns", "raises"))
    for student in ATTEMPTS:
        assert "hush_" not in courses.feedback(root, student) + json.dumps(rows[student]["counterexample"])
    assert "Where to look" in courses.feedback(root, "forges-a-fix")


def test_a_result_that_is_the_answer_is_not_shown(tmp_path):
    cells = [
        courses.given("data", "ages = [31, 47, 59]"),
        courses.solution("verdict", "values", "return 'hush_verdict'"),
        courses.graded("verdict_test", "assert isinstance(verdict(ages), str)", "assert verdict(ages)[0] == 'h'"),
        courses.solution("total", "values", "return sum(values) * 1000"),
        courses.graded("total_test", "assert total(ages) > 0", "assert total(ages) == 137000"),
    ]
    root = courses.make_course(tmp_path, cells)
    wrong = {"verdict": "def verdict(values):\n    return 'no'", "total": "def total(v):\n    return sum(v[:2]) * 1000"}
    courses.submit(root, "ann", courses.solved(root, **wrong))
    courses.grade(root)
    page = courses.feedback(root, "ann")
    assert "hush_" not in page and "137000" not in page and "total([" in page
