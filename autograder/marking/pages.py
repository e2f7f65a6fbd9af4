"""The screen's HTML, and the JSON that its script shows. All that people wrote is made safe here."""

from functools import cache
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader

from autograder.gradebook.rubrics import Choice, Rubric
from autograder.marking.marker import Opened, View
from autograder.marking.questions import Question
from autograder.reports.cells import show_cells
from autograder.reports.markup import environment, markdown, number


@cache
def _templates() -> Environment:
    loader = ChoiceLoader([PackageLoader("autograder.marking"), PackageLoader("autograder.reports")])
    templates = environment().overlay(loader=loader)
    templates.filters = {**templates.filters, "cells": show_cells}
    return templates


def render(name: str, /, **values: Any) -> str:
    return _templates().get_template(name).render(values)


def view_as_json(view: View, question: Question) -> dict[str, Any]:
    from_source = {item.id for item in question.rubric}
    return {
        "worth": view.worth,
        "items": [
            {"item": item, "html": _phrase(item.text), "original": item.id in from_source} for item in view.rubric.items
        ],
        "notes": view.notes,
        "progress": render("progress.html", progress=view.progress, worth=view.worth),
        "html": render("answer.html", view=view, question=question, notices=_notices(view, question)),
        "answer": view.answer and _answer(view.answer, view.rubric, view.worth),
    }


def _answer(answer: Opened, rubric: Rubric, worth: float) -> dict[str, Any]:
    marked, standing = answer.marked, answer.marked.standing
    choice = marked.mark.choice if marked.mark and standing.manual is not None else Choice()
    if standing.score is not None and standing.by is None:  # a score from elsewhere shows as an adjustment
        by_items = rubric.score(Choice(choice.items, choice.full), worth)
        choice = Choice(choice.items, choice.full, round(standing.score - by_items, 9))
    return {
        "owner": standing.owner,
        "version": marked.version,
        "work": answer.work.digest,
        "status": standing.status,
        "choice": choice,
        "note": marked.note,
    }


def _notices(view: View, question: Question) -> list[str]:
    """What the marker should know before reading the answer."""
    if view.answer is None:
        return []
    answer, standing = view.answer, view.answer.marked.standing
    score, by = number(standing.score or 0), standing.by or "formgrader"
    notices = [
        answer.taken_by and f"{answer.taken_by} has this answer open, so you can only read it.",
        answer.record.held and "This student's latest work is held. What you see is earlier work.",
        answer.work.problem,
    ]
    if standing.status == "changed":
        notices.append(
            f"This was graded again after it was given {score}. Enter keeps that mark, or you can change it."
        )
    elif standing.status == "marked":
        notices.append(
            f"Marked {score} by {by}." if standing.by else f"Its score of {score} was set outside this screen."
        )
    elif standing.status == "automatic":
        notices.append(f"The grader gave it {score}." if question.is_test else "Left blank, so it already has 0.")
    if extra := getattr(answer.record.marks.get(question.key), "extra", None):
        notices.append(f"It also has {number(extra)} of extra credit, which stays.")
    return [each for each in notices if each]


def _phrase(text: str) -> str:
    return str.strip(markdown(text)).removeprefix("<p>").removesuffix("</p>")
