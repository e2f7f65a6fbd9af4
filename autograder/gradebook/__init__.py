"""nbgrader's gradebook and our tables in it. Every SQL statement is here, and reading never writes."""
