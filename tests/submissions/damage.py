"""Edits that change how a notebook looks, and not the work in it. Each takes an answer's grade id."""

import json
from copy import deepcopy

from nbformat import from_dict
from nbformat.v4 import new_code_cell, new_markdown_cell


class Sheet:
    """A notebook that remembers which cell was which, whatever is then done to its tags."""

    def __init__(self, notebook, release):
        self.notebook = notebook
        self.cells = notebook.cells
        self.named = {cell.metadata.get("nbgrader", {}).get("grade_id"): cell for cell in self.cells}
        self.stubs = {cell.metadata.get("nbgrader", {}).get("grade_id"): cell.source for cell in release.cells}
        self.name = None
        self.encode = lambda text: text.encode()

    def position(self, grade_id):
        return next((i for i, cell in enumerate(self.cells) if cell is self.named[grade_id]), None)

    def take(self, grade_id):
        position = self.position(grade_id)
        return [] if position is None else [self.cells.pop(position)]

    def put(self, cells, near, offset=0):
        position = self.position(near)
        position = len(self.cells) if position is None else position + offset
        self.cells[position:position] = cells

    def saved(self):
        return self.encode(json.dumps(self.notebook, indent=1, ensure_ascii=False))


def saved_on_windows(sheet, _):
    sheet.encode = lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")


def renamed(sheet, _):
    sheet.name = "Copy of my work (2).ipynb"


def in_a_subfolder(sheet, _):
    sheet.name = "download/final.IPYNB"


def other_kernel(sheet, _):
    sheet.notebook.metadata["kernelspec"] = {"name": "conda-env-ml-py", "display_name": "ml"}


def tags_stripped(sheet, _):
    for cell in sheet.cells:
        cell.metadata = from_dict({})


def ids_stripped(sheet, _):
    sheet.notebook.nbformat_minor = 0
    for cell in sheet.cells:
        cell.pop("id", None)


def tags_and_ids_stripped(sheet, name):
    tags_stripped(sheet, name)
    ids_stripped(sheet, name)


def tag_damaged(sheet, name):
    sheet.named[name].metadata["nbgrader"] = {"grade_id": name}


def points_raised(sheet, name):
    sheet.named[f"{name}_test"].metadata.get("nbgrader", {})["points"] = 50


def setup_deleted(sheet, _):
    sheet.take("setup")


def setup_moved_down(sheet, name):
    sheet.put(sheet.take("setup"), name, 1)


def prose_deleted(sheet, _):
    sheet.cells[:] = [
        c for c in sheet.cells if c.cell_type == "code" or any(c is n for k, n in sheet.named.items() if k)
    ]


def check_deleted(sheet, name):
    sheet.take(f"{name}_test")


def check_emptied(sheet, name):
    sheet.named[f"{name}_test"].source = "pass"


def check_retyped(sheet, name):
    sheet.named[f"{name}_test"].cell_type = "markdown"


def check_moved_up(sheet, name):
    sheet.put(sheet.take(f"{name}_test"), name)


def check_moved_to_the_end(sheet, name):
    sheet.cells += sheet.take(f"{name}_test")


def check_pasted_twice(sheet, name):
    sheet.put([deepcopy(sheet.named[f"{name}_test"])], name)


def answer_retyped(sheet, name):
    sheet.named[name].cell_type = "raw"


def answer_moved_to_the_end(sheet, name):
    sheet.cells += sheet.take(name)


def answer_moved_to_the_top(sheet, name):
    sheet.cells[:0] = sheet.take(name)


def answer_pasted_twice(sheet, name):
    sheet.put([deepcopy(sheet.named[name])], name, 1)


def stub_pasted_below(sheet, name):
    sheet.put([from_dict(deepcopy(sheet.named[name]) | {"source": sheet.stubs[name]})], name, 1)


def _fresh_answer(sheet, name):
    old = sheet.named[name]
    fresh = (new_markdown_cell if sheet.stubs[name].startswith("YOUR") else new_code_cell)(old.source)
    old.source = sheet.stubs[name]
    return fresh


def answer_in_a_new_cell(sheet, name):
    fresh = _fresh_answer(sheet, name)
    sheet.put([fresh], name)
    sheet.take(name)
    sheet.named[name] = fresh


def answer_above_the_stub(sheet, name):
    sheet.put([fresh := _fresh_answer(sheet, name)], name)
    sheet.named[name] = fresh


def answer_below_the_stub(sheet, name):
    sheet.put([fresh := _fresh_answer(sheet, name)], name, 1)
    sheet.named[name] = fresh


def answer_below_its_check(sheet, name):
    sheet.put([fresh := _fresh_answer(sheet, name)], f"{name}_test", 1)
    sheet.named[name] = fresh


def answer_dragged_up(sheet, name):
    _drag(sheet, name, -2)


def answer_dragged_down(sheet, name):
    _drag(sheet, name, 3)


def check_dragged_down(sheet, name):
    _drag(sheet, f"{name}_test", 2)


def _drag(sheet, name, steps):
    if (position := sheet.position(name)) is not None:
        sheet.cells.insert(max(position + steps, 0), sheet.cells.pop(position))


def scratch_work(sheet, name):
    sheet.put([new_code_cell("%time scratch = 1\nprint(scratch)\n1 / 0"), new_markdown_cell("Note to self")], name)


FILE_EDITS = [saved_on_windows, renamed, in_a_subfolder, other_kernel, tags_stripped, ids_stripped]
FILE_EDITS += [tags_and_ids_stripped, setup_deleted, setup_moved_down, prose_deleted, scratch_work]
CHECK_EDITS = [points_raised, check_deleted, check_emptied, check_retyped, check_moved_up, check_moved_to_the_end]
CHECK_EDITS += [check_pasted_twice, answer_below_its_check]
ANSWER_EDITS = [tag_damaged, answer_retyped, answer_moved_to_the_end, answer_moved_to_the_top, answer_pasted_twice]
ANSWER_EDITS += [stub_pasted_below, answer_in_a_new_cell, answer_above_the_stub, answer_below_the_stub]
EDITS = FILE_EDITS + CHECK_EDITS + ANSWER_EDITS
DRAGS = [answer_dragged_up, answer_dragged_down, check_dragged_down]
