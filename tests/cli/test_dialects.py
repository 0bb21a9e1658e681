"""Text files in the dialects of other programs, and files that are only taken for them."""

import re

import pandas as pd
import pytest


def put(kith, text, name="file", encoding="utf-8"):
    (kith.folder / name).write_bytes(text.encode(encoding))
    return name


def shape(kith, text, *flags):
    about = kith.json("info", put(kith, text), *flags)
    return about["format"], about["n_rows"], about["n_columns"]


TOWNS = "x,ville\n1,Besançon\n2,Besançon\n8,Orléans\n9,Orléans\n"
PEOPLE = "x,nom\n1,Zoé\n9,René\n"


@pytest.mark.parametrize(
    ("first", "second", "advice"),
    [
        ("utf-8", "latin-1", "utf-8,windows-1252"),
        ("latin-1", "utf-8", "windows-1252,utf-8"),
        ("utf-8-sig", "utf-16", "utf-8,utf-16"),
        ("utf_16", "cp1252", "utf-16,windows-1252"),
        ("utf_8", "iso8859_15", "utf-8,windows-1252"),
    ],
)
def test_each_file_has_its_own_encoding_and_the_advice_keeps_both(kith, first, second, advice):
    files = put(kith, TOWNS, "towns", first), put(kith, PEOPLE, "people", second)
    arguments = ("predict", *files, "-k", 1, "--label", "ville", "--keep", "nom")
    given = re.search(r"--encoding (\S+)$", kith.error(*arguments))[1]
    if given != advice:  # both files need one
        given = re.search(r"--encoding (\S+)$", kith.error(*arguments, "--encoding", given))[1]
    assert given == advice
    for names in advice, f"{first},{second}":
        rows = kith.rows(*arguments, "--encoding", names)
        assert rows[1:] == [["Zoé", "Besançon"], ["René", "Orléans"]]


NUMBERS = "0.13\t-0.13\ta\n0.1\t-0.54\ta\n0.36\t1.3\tb\n-0.7\t-1.27\tb\n"
WORDS = "guest\tf\ta\ncrew\tm\tb\ncrew\tm\tb\nguest\tf\ta\n"


@pytest.mark.parametrize(
    ("subheader", "rows", "said"),
    [
        ("c\tc\td\n\t\tclass\n", NUMBERS, "lines 2 to 3"),
        ("continuous\tcontinuous\ta b\n\t\tclass\n", NUMBERS, "lines 2 to 3"),
        ("d\td\td\n\t\tclass\n", WORDS, "lines 2 to 3"),
        ("d\td\td\n\n", WORDS, "lines 2 to 3"),
        (" \nd\td\td\n\t\t\n\t\tclass\n", WORDS, "lines 2 to 5"),
        ("cm\tcm\t\n", NUMBERS, "line 2"),
        ("[m/s2]\t°C\tname\n", NUMBERS, "line 2"),
        ("\t%\t\n", NUMBERS, "line 2"),
    ],
)
def test_types_and_units_under_a_header_are_left_out(kith, subheader, rows, said):
    arguments = ("search", "file", "-k", 2, "--label", "kind")
    put(kith, f"len\twid\tkind\n{rows}")
    expected = kith.run(*arguments)[0]
    put(kith, f"len\twid\tkind\n{subheader}{rows}")
    out, err = kith.run(*arguments, "-q")
    assert out == expected
    assert f"left out {said} under the header" in err


@pytest.mark.parametrize("row", ["c\td\ts\nc\tm\tw", "NA\tNA\tz\n1\t2\ta", "few\tfew\ta\n1\t2\ta"])
def test_a_first_row_that_may_be_data_stays(kith, row):
    rows = WORDS if row.startswith("c") else NUMBERS
    assert shape(kith, f"len\twid\tkind\n{row}\n{rows}", "--header", "yes")[1] == 6


def test_orange_and_keel_name_their_label(kith):
    orange = "a\tb\tc\nd\tc\td\nclass\t\t\nx\t1\tp\ny\t2\tq\nx\t3\tq\ny\t4\tp\n"
    keel = (
        "@relation demo\n@attribute a{x, y}\n@attribute b real[-4.0, 4.0]\n@attribute c {p, q}\n"
        "@inputs b, c\n@outputs a\n@data\nx, 1, p\ny, <null>, q\nx, 3, q\ny, 4, p\n"
    )
    for text in orange, keel:
        assert kith.json("info", put(kith, text))["classes"] == ["x", "y"]


def test_nan_is_a_gap_among_the_numbers_of_arff(kith):
    arff = "@relation r\n@attribute x numeric\n@attribute c {a,NaN}\n@data\n{},a\n2,NaN\n3,a\n"
    results = [kith.json("info", put(kith, arff.replace("{}", gap))) for gap in ("?", "NaN", "nan")]
    assert results[0] == results[1] == results[2]
    assert results[0]["classes"] == ["NaN", "a"]


def test_libsvm_that_looks_like_times_needs_its_format(kith):
    text = "1 1:10 2:20\n0 1:12 2:30\n1 1:14 2:25\n"
    assert "give --format libsvm or --format csv" in kith.error("info", put(kith, text))
    assert shape(kith, text, "--format", "libsvm") == ("LIBSVM", 3, 3)
    assert shape(kith, text, "--format", "csv") == ("delimited text", 3, 3)
    assert shape(kith, "1 09:10 17:20\n0 08:12 16:30\n")[0] == "delimited text"


def test_lists_of_labels_are_named(kith):
    message = kith.error("info", put(kith, "1,2 1:0.5\n0 1:0.2\n2 2:4\n1,3 1:9\n"))
    assert "line 1: '1,2' is a list of labels" in message


def test_a_doubled_tab_makes_no_cell(kith):
    row, doubled = "9.1\t4.4\t1\n", "9.4\t\t6.1\t2\n"
    assert shape(kith, row * 7 + doubled + row) == ("delimited text", 9, 3)
    message = kith.error("info", put(kith, row * 200 + doubled))
    assert "line 201" in message
    assert message.endswith("give --delimiter space")
    assert shape(kith, row * 200 + doubled, "--delimiter", "space")[1:] == (201, 3)


@pytest.mark.parametrize(
    ("name", "write", "reader"),
    [
        ("Parquet", pd.DataFrame.to_parquet, 'read_parquet("file")'),
        ("Feather", pd.DataFrame.to_feather, 'read_feather("file")'),
        ("JSON,", lambda table, path: table.to_json(path, orient="records"), 'read_json("file")'),
        ("JSON,", lambda table, path: table.to_json(path, orient="values"), 'read_json("file")'),
        (
            "JSON Lines",
            lambda table, path: path.write_text('[1, "no"]\n[2, "yes"]\n'),
            'read_json("file", lines=True)',
        ),
        (
            "JSON Lines",
            lambda table, path: table.to_json(path, orient="records", lines=True),
            'read_json("file", lines=True)',
        ),
    ],
)
def test_formats_for_python_come_with_the_code_that_reads_them(kith, name, write, reader):
    write(pd.DataFrame({"a": [1, 2], "label": ["no", "yes"]}), kith.folder / "file")
    message = kith.error("eval", "file")
    assert name in message
    assert message.endswith(f'pandas; kithnn.TableClassifier().fit(pandas.{reader}, "LABEL")')


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("a pickle", pd.DataFrame.to_pickle),
        ("a web page", pd.DataFrame.to_html),
        ("XML", lambda table, path: table.to_xml(path, parser="etree")),
        ("a Git LFS", lambda table, path: path.write_text("version https://git-lfs.github.com\n")),
    ],
)
def test_what_is_no_table_is_named(kith, name, write):
    write(pd.DataFrame({"a": [1, 2], "label": ["no", "yes"]}), kith.folder / "file")
    assert f"it is {name}" in kith.error("eval", "file")


def test_names_in_brackets_are_no_json(kith):
    assert shape(kith, "[1],[2 mm],[label]\n" + "1.5,2,a\n2.5,3,b\n") == ("delimited text", 2, 3)
