"""Search a class's wrong answers, each distinct program once, and store the advice beside the scores."""

from collections import Counter, deque
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache

import msgspec

from autograder.course.course import Course
from autograder.course.files import value_digest
from autograder.gradebook.advice import Advice, is_searchable
from autograder.gradebook.book import current_records, reading, writing
from autograder.gradebook.read import CellKey, Record
from autograder.gradebook.results import Item
from autograder.gradebook.stored_advice import search_name
from autograder.grading.engine import Engine
from autograder.grading.job import Job
from autograder.grading.search.finding import Brief, Found, prepare, search
from autograder.grading.search.locating import advice_from
from autograder.grading.search.questions import Program, Question, WorkCell, questions_in
from autograder.grading.search.slicing import Placed

_BATCH_SIZE = 50  # students whose advice is stored together
_BATCHES_IN_HAND = 6  # so that the next searches run while one batch's pages are written
_CLASSMATES = 1000  # the first so many, by id, are looked at for right answers
_MOST_RIGHT, _MOST_REPEATS = 150, 25  # different right programs to collect, and how many in a row may bring nothing new


class _Cell(msgspec.Struct):
    cell_type: str
    source: str | list[str]
    metadata: dict[str, object] = {}


class _Notebook(msgspec.Struct):
    cells: list[_Cell]


@dataclass(eq=False)
class _Wrong:
    """One student's answer to one question."""

    student: str
    question: Question
    items: list[Item]  # those that lost points
    cells: list[WorkCell]
    program: Program
    origins: list[Placed]

    @property
    def stopped(self) -> bool:
        return any(item.status in ("timed_out", "crashed") for item in self.items)

    @property
    def named(self) -> bool:
        return any(item.finding and item.finding.misconception for item in self.items)


@dataclass
class _Batch:
    records: Mapping[str, Record]
    keys: dict[_Wrong, str]  # of each one's search
    new: list[str]  # the searches that were started for it


class ClassSearch:
    def __init__(
        self,
        course: Course,
        job: Job,
        engine: Engine,
        surroundings: str,
        force: bool,
        on_progress: Callable[[int, int], None],
    ) -> None:
        self._surroundings, self._on_progress = surroundings, on_progress
        self._course, self._job, self._engine, self._force = course, job, engine, force
        self._name = job.assignment.name
        self._questions = questions_in(job.assignment)
        self._briefs: dict[Question, Future[Brief]] = {}
        self._found: dict[str, Future[Found]] = {}
        self._work = lru_cache(maxsize=_BATCH_SIZE * _BATCHES_IN_HAND)(self._read_work)
        self.faults: dict[str, str] = {}  # by student, whose search is tried again on the next run

    def advise(self, students: Sequence[str]) -> Iterator[Record]:
        """Their records, each once its advice is stored."""
        waiting = deque(students[start : start + _BATCH_SIZE] for start in range(0, len(students), _BATCH_SIZE))
        in_hand, done = deque[tuple[Sequence[str], _Batch]](), 0
        with ThreadPoolExecutor(self._engine.width) as threads:
            try:
                while waiting or in_hand:
                    while waiting and len(in_hand) < _BATCHES_IN_HAND:
                        batch = _Batch({}, {}, [])
                        with self._noting_faults(theirs := waiting.popleft()):
                            batch = self._start(threads, theirs)
                        in_hand.append((theirs, batch))
                    theirs, batch = in_hand.popleft()
                    with self._noting_faults(theirs):
                        self._store(batch)
                    yield from current_records(self._course, self._name, theirs).values()
                    self._on_progress(done := done + len(theirs), len(students))
            finally:
                threads.shutdown(cancel_futures=True)

    @contextmanager
    def _noting_faults(self, students: Sequence[str]) -> Iterator[None]:
        """Their scores stand, and their feedback must still be written."""
        try:
            yield
        except Exception as error:
            self.faults |= dict.fromkeys(students, repr(error))

    def _start(self, threads: ThreadPoolExecutor, students: Sequence[str]) -> _Batch:
        records = current_records(self._course, self._name, students)
        keys = {each: self._key(each) for record in records.values() for each in self._wrong(record)}
        if not self._force:
            self._recall(set(keys.values()) - self._found.keys())
        new = {key: each for each, key in keys.items() if key not in self._found}
        for question in dict.fromkeys(each.question for each in new.values()):  # before any search that waits for one
            if question not in self._briefs:
                self._briefs[question] = threads.submit(
                    self._engine.perform, self._job, prepare, question, self._right(question), self._surroundings
                )
        self._found |= {key: threads.submit(self._search, each) for key, each in new.items()}
        return _Batch(records, keys, list(new))

    def _recall(self, keys: Collection[str]) -> None:
        if keys:
            with reading(self._course) as book:
                stored = {key: data for key in keys if (data := book.recall(key)) is not None}
            for key, data in stored.items():
                found = msgspec.convert(data, Found)
                self._found.setdefault(key, Future()).set_result(found)

    def _store(self, batch: _Batch) -> None:
        """Waits for its searches."""
        advice: dict[str, dict[CellKey, Advice]] = {student: {} for student in batch.records}
        for each, key in batch.keys.items():
            with self._noting_faults([each.student]):
                for item in each.items:
                    given = advice_from(self._found[key].result(), each.origins, each.cells, item.answer_cells)
                    advice[each.student][each.question.notebook.name, item.cell] = given
        found = {key: self._found[key].result() for key in batch.new if not self._found[key].exception()}
        with writing(self._course) as book:
            book.save_searches(self._name, msgspec.to_builtins(found))
            book.save_advice(
                self._name, [(batch.records[s], each) for s, each in advice.items() if s not in self.faults]
            )

    def _search(self, wrong: _Wrong) -> Found:
        brief = self._briefs[wrong.question].result()
        return self._engine.perform(self._job, search, brief, wrong.program, wrong.stopped, wrong.named)

    def _key(self, wrong: _Wrong) -> str:
        """It outlasts a correction to any other question."""
        program = value_digest((wrong.question.digest, wrong.program, wrong.stopped, wrong.named))
        return search_name(self._name, self._surroundings, program)

    def _wrong(self, record: Record) -> Iterator[_Wrong]:
        for question, items in self._items(record).items():
            if lost := list(filter(is_searchable, items)):
                cells = self._work(record.student, question.notebook.name)
                if found := question.program(cells):
                    yield _Wrong(record.student, question, lost, cells, *found)

    def _items(self, record: Record) -> dict[Question, list[Item]]:
        items = {(name, item.cell): item for name, item in record.result.items} if record.result else {}
        keys = {each: [(each.notebook.name, slot.grade_id) for slot in each.tests] for each in self._questions}
        return {question: [items[key] for key in own if key in items] for question, own in keys.items()}

    @cached_property
    def _full_marks(self) -> Mapping[Question, list[str]]:
        found: dict[Question, list[str]] = {question: [] for question in self._questions}
        classmates = sorted(self._course.submitted(self._name))[:_CLASSMATES]
        for record in current_records(self._course, self._name, classmates).values():
            for question, items in self._items(record).items():
                if items and all(item.status == "correct" for item in items):
                    found[question].append(record.student)
        return found

    def _right(self, question: Question) -> Counter[Program]:
        programs, repeats = Counter[Program](), 0
        for student in self._full_marks[question]:
            if found := question.program(self._work(student, question.notebook.name)):
                repeats = repeats + 1 if found[0] in programs else 0
                programs[found[0]] += 1
            if len(programs) >= _MOST_RIGHT or repeats >= _MOST_REPEATS:
                break
        return programs

    def _read_work(self, student: str, notebook: str) -> list[WorkCell]:
        """The code as it was graded, which is after any repair."""
        cells = []
        with suppress(OSError, msgspec.DecodeError):
            path = self._course.path("autograded", self._name, student) / f"{notebook}.ipynb"
            cells = msgspec.json.decode(path.read_bytes(), type=_Notebook).cells
        return [_work_cell(cell) for cell in cells if cell.cell_type == "code"]


def _work_cell(cell: _Cell) -> WorkCell:
    tag = cell.metadata.get("nbgrader")
    source = "".join(cell.source).replace("\r\n", "\n").replace("\r", "\n")
    return WorkCell(str(tag.get("grade_id", "")) if isinstance(tag, dict) else "", source)
