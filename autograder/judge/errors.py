"""An author's mistake is one sentence, with the file and the line."""

import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple


class ExerciseError(Exception):
    """A fault in an exercise file: the author's, never a student's."""


class UnfitError(Exception):
    """The same, found by code that does not know the line. `Place.blamed` adds it."""


class Place(NamedTuple):
    file: str
    line: int

    @classmethod
    def of_caller(cls) -> "Place":
        """The nearest line outside the judge that led to this call."""
        frame: Any = sys._getframe(1)
        while frame.f_back and frame.f_globals.get("__name__", "").startswith("autograder.judge."):
            frame = frame.f_back
        return cls(frame.f_code.co_filename, frame.f_lineno)

    def error(self, sentence: str) -> ExerciseError:
        if "FileNotFoundError" in sentence:
            sentence += ". Read the assignment's data files with `exercise.file(name)`."
        return ExerciseError(f"{self.file}, line {self.line}: {' '.join(sentence.split())}")

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Whatever goes wrong inside is put down to the last line of this file that ran, or else to this line."""
        try:
            yield
        except ExerciseError:
            raise
        except (Exception, SystemExit) as error:
            lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == self.file]
            line, words = lines[-1] if lines else self.line, str(error)
            if isinstance(error, SyntaxError) and error.filename == self.file:
                line, words = error.lineno, error.msg
            sentence = words if isinstance(error, UnfitError) else f"{type(error).__name__}: {words}".removesuffix(": ")
            raise Place(self.file, line or self.line).error(sentence[:600]) from error
