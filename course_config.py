# The course's settings. Each commented line shows an example or the default.

course_id = "uncertainty"

# Due dates, on the course's own clock. Moving one needs no regrading: run `autograder grade` or `export` again.
timezone = "UTC"  # such as "Europe/London" or "America/New_York"
# due = {"probability": "2027-02-01 17:00", "information": "2027-02-15"}  # a bare date means the end of that day
# extensions = {"probability": {"student-id": "2027-02-04 17:00"}}
# extra_days = {"student-id": 2}  # on every assignment
# grace_minutes = 15
# penalty_per_day = 10  # percent of the points possible, for each day begun
# penalty_cap = 50  # percent

# When `autograder watch` returns feedback: "by_hand", "after_due" or "at_once".
# feedback = "by_hand"
# attempts = 3  # with "at_once": how many submissions get their feedback at once

# Limits on students' code.
# cell_seconds = 30  # by default, nbgrader's Execute.timeout
# function_seconds = 10  # for all the hidden cases of one function
# memory_mb = 2048
# disk_mb = 512
# processes = 64
# submission_mb = 100
# readable = ["/srv/datasets"]  # folders that graded code may read

# corpus = "my-text.txt"  # replaces the World Factbook essays in the language-model notebook
# canvas = "https://SCHOOL.instructure.com/courses/1234"  # for `autograder canvas`
# exchange = "/usr/local/share/nbgrader/exchange"
