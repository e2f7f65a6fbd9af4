import shutil

import pytest

from autograder.course.course import Course
from autograder.gradebook.book import writing
from tests.courses import make_course


@pytest.fixture(scope="session")
def released_course(tmp_path_factory):
    root = make_course(tmp_path_factory.mktemp("released"))
    with writing(Course.open(root)):
        return root


@pytest.fixture
def root(released_course, tmp_path):
    return shutil.copytree(released_course, tmp_path / "course")


@pytest.fixture
def course(root):
    return Course.open(root)
