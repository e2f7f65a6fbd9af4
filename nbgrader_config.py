# Settings belong in course_config.py. nbgrader's own options can still be set here.
import autograder

c = get_config()  # noqa: F821
autograder.configure(c)
