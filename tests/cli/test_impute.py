"""kith impute: good values in the gaps, and every other byte as it was."""

import gzip
import os
import pty

import numpy as np
import openpyxl
import pandas as pd
import pytest
from sklearn.impute import KNNImputer

# Two kinds of row, so that a gap has one right value. Each cell's gap follows it, after a bar.
SMALL = ['"Smith; A"', "1,50|", "3 kg|NA", '"03.01.2020"|""', '"red; ""dark"""|?', " 007| "]
LARGE = ["Jones", "1.200,0|", "90 kg|", "24.12.2021|NA", "blue|", "12|n/a"]


def typed_table(line_end, is_filled):
    lines = ["Exported today", "", "name;price;weight;day;colour;count"]
    for row in range(60):
        cells = [cell.split("|") for cell in (SMALL, LARGE)[row % 2]]
        column = 0 if is_filled or row >= 10 else 1 + row // 2
        lines.append(";".join(cell[-1 if c == column else 0] for c, cell in enumerate(cells)))
    lines.insert(20, "")
    return line_end.join(lines)


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "windows-1252"])
def test_gaps_take_their_columns_style_and_all_else_stays(kith, line_end, encoding):
    given, expected = (typed_table(line_end, x).replace("Jones", "Müller") for x in (False, True))
    (kith.folder / "typed.csv").write_bytes(given.encode(encoding))
    flags = [] if "8" in encoding else ["--encoding", encoding]
    _, messages = kith.run("impute", "typed.csv", "-o", "filled.csv", *flags)
    assert (kith.folder / "filled.csv").read_bytes() == expected.encode(encoding)
    assert "filled 10 gaps" in messages
    assert "typical training value" not in messages


def test_a_compressed_pipe_with_line_ends_in_its_cells(kith):
    def table(gap):
        rows = "".join(f'"a\nb {i}",{i % 2},{10 * (i % 2)}\n' for i in range(40_000))
        return f'note,x,z\n{rows}"last",1,{gap}\n'

    assert kith.run("impute", "-", input=gzip.compress(table("").encode()))[0] == table("10")


def test_a_table_without_gaps_is_copied(kith, pets):
    out, messages = kith.run("impute", pets[0])
    assert out.encode() == (kith.folder / pets[0]).read_bytes()
    assert "no gap" in messages


def test_labels_ids_and_remarks_are_neither_filled_nor_used(kith):
    random = np.random.default_rng(0)
    value, noise = np.arange(300) // 3 + 0.5, random.random(300).round(3)
    frame = pd.DataFrame({"id": range(300), "noise": noise, "value": value, "label": value})
    frame["remark"] = np.where(np.arange(300) % 10, None, "late")
    frame.loc[::6, "value"] = frame.loc[::50, "label"] = None
    frame.to_csv(kith.folder / "all.csv", index=False)
    frame[["noise", "value"]].to_csv(kith.folder / "bare.csv", index=False)
    _, messages = kith.run("impute", "all.csv", "-o", "a.csv")
    kith.run("impute", "bare.csv", "-o", "b.csv")
    filled, bare = (pd.read_csv(kith.folder / name) for name in ("a.csv", "b.csv"))
    assert filled["value"].equals(bare["value"])
    assert filled["value"].notna().all()
    assert filled["label"].equals(frame["label"])
    assert "gaps in columns 'label', 'remark' stay" in messages


def test_other_formats_become_csv(kith):
    np.save(kith.folder / "rows.npy", [[1, 2], [1, 2], [1, np.nan], [8, 9], [8, 9]])
    assert kith.rows("impute", "rows.npy", "-k", 1)[2] == ["1", "2"]
    header = "@relation r\n@attribute x numeric\n@attribute c {'a,b',d}\n@attribute y {p}\n@data\n"
    (kith.folder / "r.arff").write_text(header + "1,'a,b',p\n1,?,p\n9,d,p\n")
    kith.run("impute", "r.arff", "-k", 1, "-o", "r.csv")
    assert (kith.folder / "r.csv").read_text() == 'x,c,y\n1,"a,b",p\n1,"a,b",p\n9,d,p\n'
    pd.DataFrame({"x": [1, 1, 9], "c": ["a", None, "d"]}).to_excel(
        kith.folder / "w.xlsx", index=False
    )
    assert kith.rows("impute", "w.xlsx", "-k", 1) == [
        ["x", "c"],
        ["1", "a"],
        ["1", "a"],
        ["9", "d"],
    ]


def test_the_rules_for_the_output(kith, pets):
    kith.run("fit", pets[0], "-o", "pets.kith")
    for target in pets[0], "pets.kith", "out.xlsx", "out.tsv", "out.arff", "out.json", "out.csv.gz":
        kith.error("impute", pets[0], "-o", target, code=2)
    assert sorted(os.listdir(kith.folder)) == ["new.csv", "pets.csv", "pets.kith"]
    assert "give the table" in kith.error("impute", "pets.kith", code=2)
    (kith.folder / "t.tsv").write_text("a\tb\n1\t5\n1\t\n")
    kith.run("impute", "t.tsv", "-o", "out.tsv")
    assert (kith.folder / "out.tsv").read_text() == "a\tb\n1\t5\n1\t5\n"


def test_a_terminal_gets_no_control_characters(kith):
    table = kith.write("t.csv", ["a", "b"], [[1, "x\x1b[2J"], [1, ""], [2, "x\x1b[2J"]])
    reader, writer = pty.openpty()
    kith.run("impute", table, stdout=writer)
    shown = os.read(reader, 1000)
    os.close(reader), os.close(writer)
    assert shown.count(b"[2J") == 3
    assert b"\x1b" not in shown


def errors_of(kith, truth):
    """Kith's and KNNImputer's, in standard deviations, with a tenth of the numbers hidden."""
    is_hidden = np.random.default_rng(0).random(truth.shape) < 0.1
    given = truth.mask(is_hidden)
    given.to_csv(kith.folder / "given.csv", index=False)
    kith.run("impute", "given.csv", "-o", "filled.csv")
    ours = pd.read_csv(kith.folder / "filled.csv") / truth.std()
    theirs = KNNImputer().fit_transform(given / truth.std())
    return [
        np.nanmean(np.array(x - truth / truth.std())[is_hidden] ** 2) ** 0.5 for x in (ours, theirs)
    ]


def test_columns_that_tell_only_together_are_found_among_noise(kith):
    truth = pd.DataFrame(np.random.default_rng(1).normal(size=(1500, 6)), columns=list("abcdef"))
    truth["g"], truth["h"] = truth["a"] * truth["b"], truth["c"] ** 2
    truth["i"], truth["j"], truth["k"] = truth["d"] + truth["e"], -truth["f"], truth["c"] / 2
    ours, theirs = errors_of(kith, truth)
    assert ours < 0.85 * theirs


def test_every_instruction_set_and_thread_count_fills_alike(kith):
    rows = np.random.default_rng(0).normal(size=(400, 4)).cumsum(axis=1)
    np.save(kith.folder / "rows.npy", np.where(np.arange(1600).reshape(400, 4) % 7, rows, np.nan))
    plain = kith.run("impute", "rows.npy", "--threads", 1, env={"KITH_ISA": "portable"})[0]
    assert kith.run("impute", "rows.npy", "--threads", 3)[0] == plain


def test_housing_is_filled_better_than_by_scikit_learn(kith, data):
    truth = pd.read_csv(data / "tables" / "housing.csv", usecols=range(9))
    ours, theirs = errors_of(kith, truth)
    print(f"Kith {ours:.2f}, KNNImputer {theirs:.2f}")
    assert ours < 0.85 * theirs


@pytest.mark.parametrize(
    "rows",
    [
        "1,2\n,3\n",
        "1,\n,3\n",
        "1e308,-1e308\n-1e308,1e308\n,1e308\n1e308,\n",
        "1e-320,5\n2e-320,5\n,5\n3e-320,\n",
        "x,u\ny,v\n,u\nx,\nNA,NA\n",
    ],
)
def test_tiny_and_extreme_tables_are_filled_from_their_own_cells(kith, rows):
    given = [line.split(",") for line in rows.splitlines()]
    _, *filled = kith.rows("impute", "-", "--header", "yes", input=f"a,b\n{rows}".encode())
    assert len(filled) == len(given)
    for column in 0, 1:
        assert {row[column] for row in filled} == {row[column] for row in given} - {"", "NA"}


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_arff_stays_arff(kith, line_end):
    head = ["% mine", "@relation r", "@attribute x numeric", "@attribute c {d,'a\\'s, b'}"]
    head += ["@attribute z numeric", "@attribute s string", "@attribute y {p}", "@data"]
    head += ["1,'a\\'s, b',2.50,u,p", "9, d, 0, v, p"] * 4 + ["% now gaps", ""]
    rows = {
        '1 , ?,?,"u",p % late': "1 , 'a\\'s, b',2.50,\"u\",p % late",
        " {0 9, 1 ?, 3 v}": " {0 9, 1 d, 3 v}",
        "{0 9,4 p}": "{0 9,3 v,4 p}",
        "{0 9}": "{0 9,3 v}",
        "?\t'd'\t0\tv\tp": "9\t'd'\t0\tv\tp",
    }
    (kith.folder / "r.arff").write_bytes(line_end.join([*head, *rows]).encode())
    kith.run("impute", "r.arff", "-k", 1, "-o", "filled.arff")
    expected = line_end.join([*head, *rows.values()])
    assert (kith.folder / "filled.arff").read_bytes() == expected.encode()


def test_text_that_becomes_csv_does_not_run_as_a_formula(kith):
    book = openpyxl.Workbook()
    rows = [["=title"], ["x", "+/- cost", "c"], *[[-1, "-$5", "=A1"], [9, "$7", "a;@b"]] * 3]
    for row in [*rows, [-1, None, None]]:
        book.active.append(row)
    for cell in sum(book.active.rows, ()):
        cell.data_type = "s" if cell.data_type == "f" else cell.data_type
    book.save(kith.folder / "w.xlsx")
    lines = kith.run("impute", "w.xlsx", "-k", 1)[0].splitlines()
    first, second = "-1,-$5,'=A1", '9,$7,"a;@b"'
    assert lines == ["'=title,,", "x,'+/- cost,c", *[first, second] * 3, first]

    header = "@relation r\n@attribute =x numeric\n@attribute c {=A1}\n@data\n"
    (kith.folder / "r.arff").write_text(header + "-1,=A1\n?,=A1\n")
    kith.run("impute", "r.arff", "-o", "r.csv")
    assert (kith.folder / "r.csv").read_text() == "'=x,c\n-1,'=A1\n-1,'=A1\n"
    assert kith.run("impute", "-", input=b"x,c\n1,=A1\n1,\n")[0] == "x,c\n1,=A1\n1,=A1\n"


def test_an_empty_tick_box_is_not_ticked(kith):
    rows = [[i / 2, "x" * (i % 4 > 0), "1" * (i % 3 > 0), "2020" * (i > 2)] for i in range(20)]
    table = kith.write("t.csv", ["size", "member", "agrees", "year"], rows)
    out, messages = kith.run("impute", table)
    assert out.splitlines()[1:] == [f"{a},{b},{c},2020" for a, b, c, _ in rows]
    assert "'member', 'agrees' stay" in messages
    assert "no column is set aside as the label" in messages
    assert "set aside" not in kith.run("impute", table, "--label", "none")[1]
