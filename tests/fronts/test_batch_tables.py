import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from infer.fronts.batch.source import Layout, Source
from support.command import write

CLEAN = [{"name": "Zoë", "note": "a, b\nc"}, {"name": "Bo", "note": "1,5"}]


def read(text, fields=()):
    source = Source(io.StringIO(text, newline=None), "rows.csv", Layout(), fields, lambda notice: None)
    return [row.input for row in source]


@pytest.mark.parametrize("fields", [(), ("note",)])
@pytest.mark.parametrize(
    "text",
    [
        'name;note\r\nZoë;"a, b\r\nc"\r\nBo;1,5\r\n',
        'sep=;\nname;note\nZoë;"a, b\nc"\nBo;1,5',
        'name\tnote\t\t\nZoë\t"a, b\nc"\t\t\n\t\t\t\nBo\t1,5\t\t\n',
        'Notes, March;\n;\nname;note\n\nZoë;"a, b\nc"\nBo;1,5\n;\n',
        'Notes\nname,note\nZoë,"a, b\nc"\nBo,"1,5"\n',
    ],
)
def test_a_saved_sheet_reads_like_a_clean_one(text, fields):
    assert read(text, fields) == CLEAN


cell = st.text('ab ,;"\né', min_size=1).map(str.strip).filter(bool)


@given(st.lists(st.tuples(cell, cell), min_size=1), st.sampled_from(",;\t"))
def test_any_cells_come_back(table, delimiter):
    csv.writer(text := io.StringIO(), delimiter=delimiter).writerows([("x", "y"), *table])
    assert read(text.getvalue(), ["x"]) == [{"x": x, "y": y} for x, y in table]


@pytest.mark.parametrize(
    ("content", "flag", "value", "first"),
    [
        ("a,b;c\n1,2;3\n", "--delimiter", ";", {"a,b": "1,2", "c": "3"}),
        ("\ufeffMade,today,\na,b,c\n1,2,3\n", "--header", "2", {"a": "1", "b": "2", "c": "3"}),
        ("Who,,Cost\na,b,c\n1,2,3\n", "--header", "2", {"a": "1", "b": "2", "c": "3"}),
        ("Sign-ups\nEmail\na@example.com\nb@example.com\n", "--header", "2", {"Email": "a@example.com"}),
        ("Feedback for March\nComment\nBroke at once\nWorks well\n", "--header", "2", {"Comment": "Broke at once"}),
        ("Fruit in stock\nname\nApple\nPear\n", "--header", "2", {"name": "Apple"}),
        ("a,b\né,2\n".encode("cp1252"), "--encoding", "cp1252", {"a": "é", "b": "2"}),
        ("a\tb\né\t2\n".encode("utf-16"), "--encoding", "utf-16", {"a": "é", "b": "2"}),
        ('a,b\n"1,2\n3,4\n', "--as", "lines", "a,b"),
    ],
)
def test_an_unclear_file_names_the_flag_that_settles_it(infer, workspace, content, flag, value, first):
    file = write(workspace / "rows.csv", content)
    assert flag in infer("batch", file, "say", status=2).stderr
    assert json.loads(infer("batch", file, "say", flag, value).stdout.splitlines()[0])["input"] == first


def test_one_column_under_a_title_reads_like_a_clean_one_when_the_prompt_names_it():
    assert read("Fruit\nName\nApple\nPear\n", ["Name"]) == read("Name\nApple\nPear\n")


def test_the_header_of_one_column_is_never_guessed_in_silence(infer, workspace):
    file = write(workspace / "rows.csv", "Fruit\nName\nApple\nPear\n")
    assert infer("batch", file, "say").stderr.count("Line 1 is taken for the header") == 1
