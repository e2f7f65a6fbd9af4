"""The screen where people mark: one question at a time, with a rubric, on nbgrader's own gradebook."""
