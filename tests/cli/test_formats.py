import pytest

CLEAN = "day,price,label\n2020-04-13,1234.5,a\n2020-04-03,20.25,b\n2020-05-20,3000,a\n"

SAVED = {
    "german": "Preise;;\n;;\nday;price;label;\n13.04.2020;1.234,5;a;\n03.04.2020;20,25;b;\n"
    "20.05.2020;3.000;a;\nTotal;4.254,75;;\n;;;\n",
    "american": 'day,price,label\n4/13/2020,"1,234.5",a\n4/3/2020,20.25,b\n5/20/2020,"3,000",a\n',
    "arff": "@relation r\n@attribute day date\n@attribute price real\n@attribute label {a,b}\n"
    "@data\n" + CLEAN.partition("\n")[2],
}


@pytest.mark.parametrize("name", SAVED)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_saved_file_gives_the_clean_result(kith, name, encoding):
    expected = kith.json("search", "-", "-k", 2, input=CLEAN.encode())
    saved = SAVED[name].encode(encoding)
    assert kith.json("search", "-", "-k", 2, "--encoding", encoding, input=saved) == expected


def test_one_query_is_read_as_the_models_rows_were(kith, tmp_path):
    (tmp_path / "t").write_text("day;x;label\n03/04/2020;1,5;first\n04/03/2020;1,5;second\n")
    assert "line 2, column 1 (day)" in kith.error("fit", "t", "-k", 1, "-o", "m")
    for pattern in ["%d/%m/%Y", "%m/%d/%Y"]:
        kith.run("fit", "t", "-k", 1, "-o", "m", "--date-format", pattern)
        query = b"x;day\n1,234;03/04/2020\n"
        assert kith.rows("predict", "m", "-", input=query) == [["prediction"], ["first"]]
