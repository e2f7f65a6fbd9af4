import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.course.errors import CourseError
from autograder.integrations.lms.sheets import read_sheet
from autograder.integrations.lms.table import MAX_MB, read_table
from tests.lms.downloads import saved

cells = st.text(alphabet='aé0 ,;\t"\n\r=', max_size=6)


@given(
    rows=st.lists(st.tuples(cells, st.sampled_from(["", "1,5", "2.5"]), cells), min_size=1, max_size=4),
    separator=st.sampled_from(",;\t"),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "windows-1252"]),
    value=st.sampled_from(["7.25", "7,25"]),
)
def test_an_edit_equals_the_file_written_with_that_value(tmp_path, rows, separator, ending, encoding, value):
    def written(rows, columns="abcd"):
        text = io.StringIO()
        writer = csv.writer(text, delimiter=separator, lineterminator=ending, quoting=csv.QUOTE_ALL)
        for row in [tuple("abcd"), *((*row, "end") for row in rows)]:
            writer.writerow(row["abcd".index(column)] for column in columns)
        return text.getvalue().encode(encoding)

    table = read_table(saved(tmp_path, written(rows)), lambda table: table.header.cells == list("abcd"))
    assert table.rewritten({}) == written(rows)
    edited = [*rows[:-1], (rows[-1][0], value, rows[-1][2])]
    assert table.rewritten({table.body[-1].line: {1: value}}) == written(edited)
    assert table.rewritten({}, columns_out={2}, lines_out={table.body[0].line}) == written(rows[1:], "abd")


def test_a_short_row_is_padded_and_a_decimal_comma_is_quoted(tmp_path):
    table = read_sheet(saved(tmp_path, "id,a,b\nann\nbob,,")).table
    assert table.rewritten({2: {2: "1,5"}, 3: {2: "2"}}) == b'id,a,b\nann,,"1,5"\nbob,,2'


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("name\nAnn Lee\n", "column called id"),
        ("id,name\n", "no students"),
        ("id,name\nann,Lee, Ann\n", "line 2: there are more cells"),
        ('id,name\nann,"Ann\nbob,Bob\n', "line 2: a quotation mark"),
        ("id,ID\nann,bob\n", "2 columns called 'id'"),
        (b"PK\x03\x04", "workbook"),
        ("id\nann\n".encode("utf-16-le"), "known encoding"),
        ("Identifier,Status,Grade,Maximum grade\nParticipant 1,Submitted,,10.00\n", "reveal the identities"),
    ],
)
def test_an_unusable_file_is_refused_with_the_cause(tmp_path, content, message):
    with pytest.raises(CourseError, match=message):
        read_sheet(saved(tmp_path, content))


def test_the_size_limit(tmp_path):
    with pytest.raises(CourseError, match=f"larger than {MAX_MB} MB"):
        read_sheet(saved(tmp_path, b"a" * (MAX_MB * 2**20 + 1)))
