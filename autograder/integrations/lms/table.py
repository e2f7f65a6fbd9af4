"""A CSV file that can be written back with chosen cells changed or left out, and every other byte as it was."""

import csv
import io
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from bs4 import UnicodeDammit

from autograder.course.errors import CourseError

MAX_MB = 20
NUMBER = re.compile(r"-?\d[\d.,' \u00a0\u202f]*([eE][+-]?\d+)?")
_ROWS_SEARCHED = 30


@dataclass
class Row:
    line: int
    cells: list[str]
    raw: str  # as in the file, with its line end

    def __getitem__(self, column: int | None) -> str:
        """The cell's value without padding, or the `="…"` that keeps it text in a spreadsheet."""
        text = "" if column is None or column >= len(self.cells) else self.cells[column].strip()
        return text[2:-1] if text.startswith('="') and text.endswith('"') else text

    @property
    def blank(self) -> bool:
        return not any(map(str.strip, self.cells))


@dataclass
class Table:
    path: Path
    separator: str
    rows: list[Row]
    header: Row
    encoding: str = "utf-8"
    bom: bytes = b""

    @property
    def body(self) -> list[Row]:
        below = (row for row in self.rows if row.line > self.header.line)
        return [row for row in below if not row.blank and row.cells != self.header.cells]

    def column(self, *titles: str) -> int | None:
        """The column with the first of these titles that there is, whatever its case and punctuation."""
        for title in titles:
            found = [index for index, cell in enumerate(self.header.cells) if letters(cell) == letters(title)]
            if len(found) > 1:
                raise CourseError(f"{self.path} has {len(found)} columns called {title!r}. Keep one.")
            if found:
                return found[0]
        return None

    def rewritten(
        self, cells: Mapping[int, Mapping[int, str]], columns_out: Collection[int] = (), lines_out: Collection[int] = ()
    ) -> bytes:
        """The file with these values, given by line and then column, and less these columns and lines."""
        lines = (
            self._edited(row, cells.get(row.line, {}), columns_out if row.line >= self.header.line else ())
            for row in self.rows
            if row.line not in lines_out
        )
        return self.bom + "".join(lines).encode(self.encoding)

    def _edited(self, row: Row, values: Mapping[int, str], columns_out: Collection[int]) -> str:
        text = row.raw.rstrip("\r\n")
        pieces = iter(text.split(self.separator))
        # A separator inside a quoted cell splits it into one more piece.
        written = [self.separator.join(islice(pieces, cell.count(self.separator) + 1)) for cell in row.cells]
        written += [""] * (max(values, default=-1) + 1 - len(written))
        for column, value in values.items():
            quoted = written[column].lstrip().startswith('"') or self.separator in value
            written[column] = f'"{value}"' if quoted else value
        kept = (cell for column, cell in enumerate(written) if column not in columns_out)
        return self.separator.join(kept) + row.raw[len(text) :]


def letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.casefold())


def read_table(path: Path, has_header: Callable[[Table], bool]) -> Table | None:
    """None if no separator makes one of the first rows a header that `has_header` accepts."""
    text, encoding, bom = _read_text(path)
    csv.field_size_limit(MAX_MB * 2**20)  # Moodle puts whole essays in a cell
    for separator in ",;\t|":
        top = list(islice(_rows(path, text, separator, strict=False), 2 * _ROWS_SEARCHED))
        for header in top[:_ROWS_SEARCHED]:
            if not header.blank and has_header(Table(path, separator, top, header)):
                table = Table(path, separator, list(_rows(path, text, separator, strict=True)), header, encoding, bom)
                _check_widths(table)
                return table
    return None


def _read_text(path: Path) -> tuple[str, str, bytes]:
    with path.open("rb") as file:
        data = file.read(MAX_MB * 2**20 + 1)
    if not data:
        raise CourseError(f"{path} is empty.")
    if len(data) > MAX_MB * 2**20:
        raise CourseError(f"{path} is larger than {MAX_MB} MB, the limit for a sheet.")
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise CourseError(f"{path} is a workbook or a zip, not a CSV file. Save the sheet as CSV UTF-8.")
    decoded = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
    text, encoding = decoded.unicode_markup or "", decoded.original_encoding or ""
    if not encoding.startswith(("utf", "windows-1252")) or decoded.contains_replacement_characters or "\0" in text:
        raise CourseError(f"{path} is not text in a known encoding. Save it as CSV UTF-8.")
    return text, encoding, data[: len(data) - len(text.encode(encoding))]


def _rows(path: Path, text: str, separator: str, strict: bool) -> Iterator[Row]:
    lines = list(io.StringIO(text, newline=""))
    reader, start = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict), 0
    try:
        for cells in reader:
            yield Row(start + 1, cells, "".join(lines[start : reader.line_num]))
            start = reader.line_num
    except csv.Error as error:
        raise CourseError(f"{path}, line {start + 1}: a quotation mark is out of place ({error}).") from None


def _check_widths(table: Table) -> None:
    width = max(index for index, cell in enumerate(table.header.cells, 1) if cell.strip())
    for row in table.body:
        if any(map(str.strip, row.cells[width:])):
            raise CourseError(
                f"{table.path}, line {row.line}: there are more cells than the header's {width}. "
                f"Put quotation marks around a value that holds {table.separator!r}."
            )
