"""xlsx files, as openpyxl and XlsxWriter write them, and as Excel may."""

import zipfile
from datetime import date, datetime, time, timedelta

import openpyxl
import pytest
import xlsxwriter
from openpyxl.utils.datetime import CALENDAR_MAC_1904


def by_openpyxl(path, rows, from_1904=False, **options):
    book = openpyxl.Workbook(**options)
    if from_1904:
        book.epoch = CALENDAR_MAC_1904
    sheet = book.active or book.create_sheet()
    for row in rows:
        sheet.append(row)
    book.save(path)


def by_xlsxwriter(path, rows, from_1904=False, **options):
    formats = {date: 14, datetime: "d mmm yy h:mm", time: "h:mm AM/PM", timedelta: "[h]:mm"}
    with xlsxwriter.Workbook(path, {"date_1904": from_1904, **options}) as book:
        sheet = book.add_worksheet()
        for r, row in enumerate(rows):
            for c, cell in enumerate(row):
                shown = book.add_format({"num_format": formats.get(type(cell), '0.0 "days"')})
                sheet.write(r, c, cell, shown)


WRITERS = {
    "openpyxl": by_openpyxl,
    "openpyxl, streaming": lambda *given: by_openpyxl(*given, write_only=True),
    "openpyxl, ISO dates": lambda *given: by_openpyxl(*given, iso_dates=True),
    "openpyxl, 1904": lambda *given: by_openpyxl(*given, from_1904=True),
    "XlsxWriter": by_xlsxwriter,
    "XlsxWriter, inline strings": lambda *given: by_xlsxwriter(*given, constant_memory=True),
    "XlsxWriter, 1904": lambda *given: by_xlsxwriter(*given, from_1904=True),
}


def cells(kith, names, *flags, file="book.xlsx"):
    """The named columns as they were read, given that the workbook also has one called x."""
    kith.write("train.csv", ["x", "label"], [[1, "a"], [2, "b"]])
    arguments = ("predict", "train.csv", file, "-k", 1, "--keep", names, *flags)
    return [row[:-1] for row in kith.rows(*arguments)[1:]]


@pytest.mark.parametrize("writer", WRITERS)
def test_each_kind_of_cell_has_its_value(kith, writer):
    moment = datetime(2024, 2, 29, 23, 59, 58, 250_000)
    rows = [
        ["x", "word", "number", "day", "moment", "time", "span", "flag"],
        [1, 'a, "b"\nc', 2.3, date(2024, 1, 31), moment, time(9, 30), timedelta(hours=30), True],
        [2, "Zoë <&>", 1e-7, date(1904, 1, 2), moment, time(0, 0), timedelta(seconds=1), False],
        [3, None, 123456789012, None, None, None, None, None],
    ]
    WRITERS[writer](kith.folder / "book.xlsx", rows)
    at = "2024-02-29T23:59:58.250" if "ISO" in writer else "2024-02-29 23:59:58.250"
    assert cells(kith, ",".join(rows[0][1:])) == [
        ['a, "b"\nc', "2.3", "2024-01-31", at, "09:30:00", "108000", "TRUE"],
        ["Zoë <&>", "1e-07", "1904-01-02", at, "00:00:00", "1", "FALSE"],
        ["", "123456789012", "", "", "", "", ""],
    ]


@pytest.mark.parametrize(
    ("shown", "read"),
    [("USD #,##0.00", "1.5"), ("RM0.00", "1.5"), ("mm:ss.00", "1900-01-01 12:00:00")],
)
def test_a_currency_in_a_format_makes_no_date(kith, shown, read):
    with xlsxwriter.Workbook(kith.folder / "book.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["x", "paid"])
        sheet.write(1, 0, 1)
        sheet.write(1, 1, 1.5, book.add_format({"num_format": shown}))
    assert cells(kith, "paid") == [[read]]


@pytest.mark.parametrize("writer", ["openpyxl", "XlsxWriter"])
def test_titles_empty_rows_and_totals_are_treated_as_in_csv(kith, writer):
    header = ["day", "width", "height", "label"]
    data = [[date(2024, 1, 1 + i), i % 5 + 0.25, i % 3, "ab"[i % 5 > 2]] for i in range(20)]
    total = ["Total", sum(row[1] for row in data), sum(row[2] for row in data)]
    rows = [[], ["Sizes in 2024"], [], header, *data[:9], [], *data[9:], total]
    WRITERS[writer](kith.folder / "book.xlsx", [[None, *row] for row in rows])
    kith.write("book.csv", header, data)
    out, err = kith.run("search", "book.xlsx", "-k", 3)
    assert out == kith.run("search", "book.csv", "-k", 3)[0]
    assert "first 3 lines as a title" in err
    assert "line 26, which holds the columns' totals" in err
    assert kith.json("info", "book.xlsx")["format"] == "xlsx"
    piped = (kith.folder / "book.xlsx").read_bytes()
    assert kith.run("search", "-", "-k", 3, input=piped)[0] == out


def test_the_first_visible_sheet_is_read_unless_another_is_named(kith):
    with xlsxwriter.Workbook(kith.folder / "book.xlsx") as book:
        for number, name in enumerate(["old", "Train", "1", "test, new"], 1):
            sheet = book.add_worksheet(name)
            sheet.write_row(0, 0, ["x", "label"])
            for row in range(number + 1):
                sheet.write_row(row + 1, 0, [row + 0.5, name])
        book.add_worksheet("blank").activate()
        book.get_worksheet_by_name("old").hide()
    assert "3 rows, 2 columns, in sheet 'Train' of 5 (--sheet)" in kith.run("info", "book.xlsx")[1]
    for sheet, n_rows in ("old", 2), ("train", 3), ("1", 4), ("4", 5), (r"test\, new", 5):
        assert kith.json("info", "book.xlsx", "--sheet", sheet)["n_rows"] == n_rows
    both = ("predict", "book.xlsx", "book.xlsx", "--sheet", "Train,4", "-k", 1)
    assert kith.rows(*both)[1:] == [["Train"]] * 5
    assert "no sheet 'x'; it has 'old', 'Train'" in kith.error("info", "book.xlsx", "--sheet", "x")
    assert "'blank' is empty" in kith.error("info", "book.xlsx", "--sheet", "blank")


def test_a_sheet_is_only_for_a_workbook(kith, pets):
    assert "only to xlsx" in kith.error("info", pets[0], "--sheet", "1", code=2)


def test_formulas_give_their_results_and_errors_are_gaps(kith):
    results = [2.5, 0, "text", True, "#DIV/0!"]
    with xlsxwriter.Workbook(kith.folder / "book.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["x", "result"])
        for row, result in enumerate(results, 1):
            sheet.write(row, 0, row)
            sheet.write_formula(row, 1, "=1/A1", None, result)
        sheet.write(6, 0, 6)
        sheet.write_rich_string(6, 1, "so ", book.add_format({"bold": True}), "bold")
        sheet.write_row(7, 0, [7, "_x0041_\a"])
    found = [cell for [cell] in cells(kith, "result")]
    assert found == ["2.5", "0", "text", "TRUE", "#N/A", "so bold", r"_x0041_\x07"]


@pytest.mark.parametrize("writer", ["openpyxl", "XlsxWriter"])
def test_formulas_that_were_never_calculated_are_refused(kith, writer):
    WRITERS[writer](kith.folder / "book.xlsx", [["x", "y"], [1, 5], [2, "=A3*2"]])
    assert "cell B3: its formula was never calculated" in kith.error("info", "book.xlsx")


@pytest.mark.parametrize("flags", [(), ("--decimal", ",")])
def test_no_decimal_mark_changes_a_number(kith, flags):
    (kith.folder / "train.csv").write_text("x;label\n0,5;tiny\n1,25;low\n1200;high\n")
    by_openpyxl(kith.folder / "book.xlsx", [["x", "note"], [1.234, "2,5"], [1.5e-7, "3,5"]])
    assert kith.rows("predict", "train.csv", "book.xlsx", "-k", 1, *flags)[1:] == [
        ["low"],
        ["tiny"],
    ]


def by_hand(kith, rows, strings="", formats=(), prologue=""):
    """With prefixes, in the strict edition's namespaces, and without cell references."""
    links = "".join(
        f'<Relationship Id="{kind}" Target="{kind}.xml" '
        f'Type="http://purl.oclc.org/ooxml/officeDocument/relationships/{kind}"/>'
        for kind in ("worksheet", "styles", "sharedStrings")
    )
    codes = "".join(
        f"<numFmt numFmtId='{200 + i}' formatCode='{f}'/>" for i, f in enumerate(formats)
    )
    styles = "".join(f"<xf numFmtId='{200 + i}'/>" for i in range(len(formats)))
    parts = {
        "_rels/workbook.xml.rels": f"<Relationships>{links}</Relationships>",
        "workbook.xml": '<x:workbook><x:sheet name="s" r:id="worksheet"/></x:workbook>',
        "styles.xml": f"<s><numFmts>{codes}</numFmts><cellXfs><xf/>{styles}</cellXfs></s>",
        "sharedStrings.xml": f"<sst><si><t>x</t></si><si><t>y</t></si>{strings}</sst>",
        "worksheet.xml": f"{prologue}<x:worksheet><x:sheetData><row><c t='s'><v>0</v></c>"
        f"<c t='s'><v>1</v></c></row>{rows}</x:sheetData></x:worksheet>",
    }
    with zipfile.ZipFile(kith.folder / "book.xlsx", "w", zipfile.ZIP_DEFLATED) as book:
        for name, text in parts.items():
            book.writestr(f"xl/{name}", text)


def test_what_excel_may_write(kith):
    shown = [
        ("General", "2.2999999999999998", "2.3"),
        ("[Red]0.00;[Blue]0", "45000", "45000"),
        ("[$-409]mmm\\-yy;@", "45000", "2023-03-15"),
        ("yyyy-mm-dd", "59", "1900-02-28"),
        ("yyyy-mm-dd", "61", "1900-03-01"),
        ("yyyy-mm-dd", "1e300", "1e+300"),
        ("mm:ss.0", "0.5", "12:00:00"),
        ("h:mm", "45000.999999999", "2023-03-16"),
        ('"days" 0', "7", "7"),
        ("0.00E+00", "1.5E+3", "1500"),
        ("#,##0\\ \\m", "12", "12"),
    ]
    rows = "".join(
        f"<x:row><x:c><x:v>1</x:v></x:c><x:c s='{style}'><x:v>{stored}</x:v></x:c></x:row>"
        for style, (_, stored, _) in enumerate(shown, 1)
    )
    rows += "<row><c><v>1</v></c><c t='s'><v>2</v></c><c r='XFD13' s='1'/></row>"
    strings = "<si><t>東京</t><rPh><t>トウキョウ</t></rPh></si>"
    by_hand(kith, rows, strings, [code for code, _, _ in shown])
    assert [cell for [cell] in cells(kith, "y")] == [cell for _, _, cell in shown] + ["東京"]


@pytest.mark.parametrize(
    ("parts", "words"),
    [
        ({"rows": "<row><c t='s'><v>9</v></c></row>"}, "cell A2: the workbook is damaged"),
        ({"rows": "<row><c r='B2'/><c r='A2'/></row>"}, "the workbook is damaged"),
        ({"rows": "<row r='1'/>"}, "the workbook is damaged"),
        ({"rows": "<row r='2000000000'/>"}, "at most 1048576 rows"),
        ({"rows": "<row>"}, "part 'xl/worksheet.xml' (mismatched tag)"),
        ({"rows": "<a>" * 100}, "nest too deeply"),
        ({"rows": "", "prologue": "<!DOCTYPE a [<!ENTITY b 'c'>]>"}, "DOCTYPE"),
    ],
)
def test_damage_is_named(kith, parts, words):
    by_hand(kith, **parts)
    assert words in kith.error("info", "book.xlsx")


LIMIT = "over 64 MiB and over 200 times its size"
BOMBS = {
    "strings": (lambda: ("", f"<si><t>{'a' * 1000}</t></si>" * 70_000), LIMIT),
    "one string, often": (
        lambda: ("<row><c t='s'><v>2</v></c></row>" * 9000, f"<si><t>{'a' * 10**6}</t></si>"),
        LIMIT,
    ),
    "one wide row": (
        lambda: ("<row><c r='XFD2'><v>1</v></c></row>" + "<row><c><v>1</v></c></row>" * 10**5,),
        LIMIT,
    ),
    "one text": (lambda: (" " * 10**7,), "the limit for a cell"),
    "one tag": (lambda: (f"<row a='{'a' * 10**7}'/>",), "a tag does not end"),
}


@pytest.mark.parametrize(("parts", "words"), BOMBS.values(), ids=BOMBS)
def test_a_workbook_that_expands_too_far_is_refused_under_a_memory_cap(kith, cap, parts, words):
    by_hand(kith, *parts())
    assert words in kith.error("info", "book.xlsx", **cap(200))
