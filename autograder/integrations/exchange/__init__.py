"""nbgrader's exchange: collecting work, and grading it on submit."""
