"""Reading a few students gives what reading the class does, for a cost that does not grow with the class."""

import pytest

from autograder.course.assignment import load_assignment
from autograder.course.course import Course
from autograder.gradebook.book import current_records, reading, writing
from autograder.gradebook.database import read_only
from autograder.gradebook.read import read_records, stored_totals
from autograder.gradebook.write import Entry
from tests import courses
from tests.gradebook.books import mark


@pytest.fixture
def course(tmp_path):
    courses.make_course(root := tmp_path / "course", [*courses.plain_cells(), *map(courses.written, "abcdef")])
    courses.enrol(root, 3)
    courses.grade(root)
    for cell in "fbdace":
        mark(root, "s0001", cell, 0.1, f"About {cell}.")
    return Course.open(root)


def steps_to_read(course, reader):
    """Of SQLite's virtual machine."""
    steps = []
    with read_only(course) as connection:
        connection.connection.driver_connection.set_progress_handler(lambda: steps.append(1), 1)
        assert list(reader(connection, "hw", ["s0001"])) == ["s0001"]
    return len(steps)


def test_one_student_is_read_as_in_the_whole_class(course):
    among, alone = (current_records(course, "hw", only)["s0001"] for only in (None, ["s0001"]))
    assert alone == among and alone.total == among.total
    assert list(alone.comments.items()) == list(among.comments.items()) and len(alone.comments) == 6
    with reading(course) as book:
        assert book.stored_totals("hw", ["s0001"]) == {"s0001": pytest.approx(among.total)}


def test_classmates_add_nothing_to_the_cost(course):
    before = [steps_to_read(course, reader) for reader in (read_records, stored_totals)]
    result = current_records(course, "hw")["s0000"].result
    with writing(course) as book:
        book.record(book.synchronise(load_assignment(course, "hw")), [Entry(f"t{n}", result) for n in range(300)])
    assert [steps_to_read(course, reader) for reader in (read_records, stored_totals)] == pytest.approx(before, rel=0.2)
