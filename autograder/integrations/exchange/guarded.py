"""Our collection behind `nbgrader collect` and formgrader's Collect button."""

from pathlib import Path

from nbgrader.exchange.default import ExchangeCollect

from autograder.course.course import Course
from autograder.course.errors import CourseError
from autograder.integrations.exchange.collect import Collection, Rules, list_inbound, strays


class GuardedCollect(ExchangeCollect):  # type: ignore[misc]
    """Takes the place of nbgrader's collector."""

    def start(self) -> None:
        if not self.coursedir.course_id:
            self.fail("The course has no id. Set course_id in course_config.py.")
        inbound = Path(self.root, self.coursedir.course_id, "inbound")
        if not inbound.is_dir():
            self.fail(f"{inbound} does not exist. Release an assignment first.")
        rules = Rules(self.update, self.before_duedate, self.check_owner, self.coursedir.student_id or "*")
        try:
            course = Course(self.config, self.coursedir)
            collection = Collection(course, course.require(self.coursedir.assignment_id), inbound, rules)
            with course.lock("exchange"):
                names = list_inbound(inbound)
                collection.run(names)
        except (CourseError, OSError) as error:
            self.fail(str(error))
        for level, text in [*collection.notices, *strays(course, inbound, names)]:
            getattr(self.log, level)("%s", text)
        for name in sorted(collection.unfinished):
            self.log.warning("%s is still being written. Collect again in a moment.", name)
        self.log.info("Students with %s collected: %d.", collection.assignment, len(collection.received.by_student()))
