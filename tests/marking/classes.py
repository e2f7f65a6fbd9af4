"""A simulated class with answers to mark, and markers at work on it: in this process, or at a real server."""

import base64
import io
import json
import random
import re
import subprocess
from contextlib import contextmanager

import nbformat
from msgspec.structs import replace
from nbformat.v4 import new_markdown_cell
from PIL import Image

from autograder.course.course import Course
from autograder.gradebook.claims import Seat
from autograder.gradebook.rubrics import Choice
from autograder.marking.desk import Desk
from autograder.marking.marker import Marker, Verdict
from tests import courses

QUESTION = r"""## The mean of a sample

Let $X_1, \dots, X_n$ be independent, each with variance $\sigma^2$. Derive the variance of their mean $\bar X$, and say
how many more observations it takes to halve its standard error."""
MODEL = r"""The variances of independent terms add, and a factor comes out squared:
$$\operatorname{Var}(\bar X) = \frac{1}{n^2} \sum_i \sigma^2 = \frac{\sigma^2}{n}.$$
The standard error is $\sigma/\sqrt{n}$, so halving it takes four times as many.

**Rubric**

- 1 point: uses independence to add the variances
- 1 point: reaches $\sigma^2/n$
- 1 point: four times as many observations"""
# What an answer says for each of the rubric's items, when it earns it and when it does not.
SENTENCES = [
    ("The terms are independent, so their variances add.", "The variance of a sum is always the sum of the variances."),
    (
        r"Hence $$\operatorname{Var}(\bar X) = \frac{n\sigma^2}{n^2} = \frac{\sigma^2}{n}.$$",
        r"Hence $$\operatorname{Var}(\bar X) = \frac{n\sigma^2}{n} = \sigma^2.$$",
    ),
    ("Halving the standard error takes four times the sample.", "Halving the standard error takes twice the sample."),
]


def essay_cells():
    return [new_markdown_cell(QUESTION), courses.written("essay", MODEL)]


def essay(earned, serial):
    sentences = [right if each else wrong for each, (right, wrong) in zip(earned, SENTENCES, strict=True)]
    return "\n\n".join([*sentences, f"(Simulated answer {serial}.)"])


def enrol(root, size, seed=0):
    """Returns which items each student's essay earns, or None where it is blank."""
    rng, plan, handout = random.Random(seed), {}, json.dumps(courses.released(root))
    for number in range(size):
        notebook = nbformat.from_dict(json.loads(handout))
        earned = plan[f"s{number:04}"] = None if number % 25 == 24 else [rng.random() < 0.7 for _ in SENTENCES]
        if earned:
            courses.cell_of(notebook, "essay").source = essay(earned, number)
        courses.submit(root, f"s{number:04}", notebook)
    return plan


def photo(colour):
    Image.new("RGB", (320, 120), colour).save(file := io.BytesIO(), "PNG")
    return {"image.png": {"image/png": base64.b64encode(file.getvalue()).decode()}}


class Person:
    def __init__(self, root, name="ada", cell="essay", assignment="hw", notebook="sheet"):
        self.desk = Desk(Course.open(root), assignment)
        self.marker = Marker(self.desk, self.desk.question(notebook, cell), Seat(f"{name}-seat", name))

    def open(self, student):
        statement = (
            "select copy.id from submitted_notebook copy join submitted_assignment work on work.id = copy.assignment_id"
            " join assignment on assignment.id = work.assignment_id where student_id = ? and assignment.name = ?"
        )
        course = self.desk.course
        found = courses.query(course.root, statement, student, self.desk.assignment, database=course.db_file)
        return self.marker.open(found[0][0])

    def save(self, view, *numbers, note="", **options):
        """`numbers` are the keys of the items."""
        choice, answer = Choice(tuple(view.rubric.items[number - 1].id for number in numbers), **options), view.answer
        self.marker.save(Verdict(answer.marked.standing.owner, answer.marked.version, answer.work.digest, choice, note))
        self.desk.publisher.wait()
        return answer.marked.standing.owner

    def give(self, student, *numbers, **options):
        owner = self.save(self.open(student), *numbers, **options)
        self.marker.next()
        return owner

    def change(self, number, **changes):
        item = self.marker.next().rubric.items[number - 1]
        self.marker.set_item(replace(item, **changes), item)
        self.desk.publisher.wait()


def comment(root, student, cell="essay"):
    """Straight from nbgrader's table."""
    statement = (
        "select manual_comment from comment join base_cell on base_cell.id = cell_id"
        " join submitted_notebook copy on copy.id = comment.notebook_id"
        " join submitted_assignment work on work.id = copy.assignment_id where student_id = ? and base_cell.name = ?"
    )
    return courses.query(root, statement, student, cell)[0][0]


@contextmanager
def marking_server(root, port=0, assignment="hw"):
    """`autograder mark`: the address that it printed, and its process."""
    command = [courses.SCRIPTS / "autograder", "mark", assignment, "--no-browser", "--port", str(port)]
    environment = courses.ENVIRONMENT | {"JUPYTER_RUNTIME_DIR": str(root / ".runtime")}
    with subprocess.Popen(command, cwd=root, env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield next(found[0] for line in server.stdout if (found := re.search(r"http://\S+", line))), server
        finally:
            server.kill()
