"""Columns are read as their user means them, and a saved model reads its queries alike."""

import numpy as np
import pytest

N = 120
RANDOM = np.random.default_rng(0)
NOISE, OTHER = RANDOM.normal(size=(2, N)).round(3)
AMOUNTS = (RANDOM.normal(size=N) * 900).round(2)
COINS = RANDOM.choice(["heads", "tails"], N)
SORTED = np.repeat([*"abc"], N // 3)
GAPPED = RANDOM.integers(1, 400, N).cumsum()
INCOMES = RANDOM.choice(np.arange(20000, 150000), N, replace=False)


def write(kith, name="t.csv", header=True, **columns):
    rows = list(zip(*columns.values(), strict=True))
    return kith.write(name, columns, rows) if header else kith.write(name, rows[0], rows[1:])


def roles(kith, *arguments):
    return [column["role"] for column in kith.json("info", *arguments)["columns"]]


def distances(kith, *arguments):
    return [row["distance"] for row in kith.json("search", *arguments)]


def predictions(kith, *arguments):
    return [row[-1] for row in kith.rows("predict", *arguments)[1:]]


def fit(kith, train, *flags):
    return kith.run("fit", train, "-k", 1, "-o", "m", *flags)[1]


def classes(kith, labels, *flags):
    """What each of the labels becomes, by way of a saved model."""
    x = [i // 2 + 0.5 for i in range(2 * len(labels))]
    fit(kith, write(kith, x=x, label=np.repeat(labels, 2)), *flags)
    return predictions(kith, "m", write(kith, "q.csv", x=x[::2]))


# ---- Ids ----


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("order", [np.arange(N), INCOMES.argsort()], ids=["any", "rising"])
def test_a_first_column_of_distinct_integers_is_a_feature(kith, header, order):
    label = np.where(INCOMES + NOISE * 2000 > 80000, "paid", "default")
    label[:2] = label[1::-1]
    train = write(kith, header=header, income=INCOMES[order], x=OTHER, label=label[order])
    assert roles(kith, train, "--label", 3) == ["number", "number", "label"]
    assert kith.json("eval", train, "--label", 3)["accuracy"] >= 0.9


def test_points_of_integers_keep_both_coordinates(kith):
    found = distances(kith, write(kith, header=False, x=INCOMES, y=INCOMES[::-1]), "-k", 1)
    points = np.c_[INCOMES, INCOMES[::-1]]
    assert found[0] == pytest.approx(np.linalg.norm(points[1:] - points[0], axis=1).min())


@pytest.mark.parametrize(
    ("name", "values", "labels", "role"),
    [
        ("a", GAPPED, SORTED, "id"),
        ("a", GAPPED[::-1], SORTED, "id"),
        ("a", GAPPED, np.sort(NOISE), "id"),
        ("a", np.r_[GAPPED[0], GAPPED[:-1]], SORTED, "left out"),
        ("a", [*GAPPED[:50], "", *GAPPED[51:]], SORTED, "left out"),
        ("a", GAPPED + 10**6 * (np.arange(N) // 40), np.arange(N) // 40, "id"),
        ("a", GAPPED, GAPPED * 2.5, "number"),
        ("Annual income", np.sort(INCOMES), SORTED, "number"),
        ("temperature", np.arange(N), COINS, "number"),
        ("sales_no", INCOMES, COINS, "id"),
        ("Unnamed: 0", GAPPED, COINS, "id"),
        ("#", GAPPED, COINS, "id"),
        ("USERID", INCOMES, COINS, "id"),
        ("customerid", np.arange(N) % 40, COINS, "group"),
        ("paid", INCOMES, COINS, "number"),
        ("a", GAPPED, COINS, "number"),
        ("a", np.sort(INCOMES.reshape(3, -1)).ravel(), SORTED, "number"),
        ("a", np.sort(AMOUNTS * 100).astype(int), SORTED, "number"),
        ("Invoice No", INCOMES, COINS, "id"),
        ("number_of_staff", INCOMES, COINS, "number"),
        ("SampleNumber", np.arange(N) % 50, COINS, "left out"),
        ("week_number", np.arange(N) % 13, COINS, "number"),
        ("a", INCOMES * 10**13 + 1, COINS, "id"),
        ("plan_id", np.arange(N) % 5, COINS, "category"),
        ("patientId", np.arange(N) % 40, COINS, "group"),
    ],
)
def test_ids_need_a_sign(kith, name, values, labels, role):
    assert roles(kith, write(kith, x=OTHER, **{name: values}, label=labels))[1] == role


def test_a_first_column_that_was_issued_in_runs_is_an_id(kith):
    ids = RANDOM.permutation(GAPPED + 10 ** (5 + np.arange(N) // 40))
    assert roles(kith, write(kith, header=False, a=ids, x=OTHER, b=COINS), "--label", 3)[0] == "id"


def test_an_id_of_a_few_plans_predicts(kith):
    plans = np.arange(N) * 7 % 5
    train = write(kith, plan_id=plans, x=NOISE, label=np.where(plans % 2, "churn", "stay"))
    assert kith.json("eval", train)["accuracy"] == 1


@pytest.mark.parametrize("command", ["search", "fit"])
def test_integers_that_would_round_are_refused(kith, command):
    times = [1700000000000000001, 1700000000000000100, 1700000000000000002]
    train = write(kith, t=times, u=times, label=[*"aba"])
    message = kith.error(command, train, "-k", 1, "--id", "none", "-o", "m")
    assert "line 2, column 1 (t)" in message
    assert "columns 't', 'u'" in message
    kith.run(command, train, "-k", 1, "--id", "t", "--categorical", "u", "-o", "m")


def test_large_integers_that_float64_holds_are_features(kith):
    train = write(kith, t=[2**60, 2**60 + 256, 2**60 + 1024])
    assert distances(kith, train, "-k", 1) == [256, 256, 768]
    assert "cannot hold" in kith.error("search", train, write(kith, "q.csv", t=[2**60 + 1]))


# ---- Units ----


def signed(positive, negative):
    return lambda x: (positive if x >= 0 else negative).format(abs(x))


NOTATIONS = {
    "brackets": signed("{}", "({})"),
    "trailing minus": signed("{}", "{}-"),
    "accounts": signed("${:,.2f}", "(${:,.2f})"),
    "accounts, sign outside": signed("$ {:,.2f}", "$ ({:,.2f})"),
    "minus first": signed("£{}", "-£{}"),
    "typographic minus": signed("{}\u00a0€", "\u2212{}\u00a0€"),
    "minus before the unit": signed("{} EUR", "{}- EUR"),
    "decimal comma": lambda x: f"R$ {x:,.2f}".translate({44: 46, 46: 44}),
    "en dash": signed("{}", "\u2013{}"),
    "plural": signed("{} inches", "-{} inch"),
    **{form: form.format for form in ["{:.6e} V", "R {}", "usd {}", "KSh{}", "{} km per hour"]},
    "spelled two ways": signed("{} Kg", "-{} kgs"),
    **{form: form.format for form in ["{} EUR", "¥{}", "₹{}", "CHF {}", "Rs. {}", "{}kg", "{} °C"]},
    **{
        form: form.format
        for form in ["{}%", "{} l/100km", "{} m/s2", "{} m²", "{} sq. ft.", "${}/month"]
    },
}


@pytest.mark.parametrize("notation", NOTATIONS)
def test_amounts_have_their_values_however_they_are_written(kith, notation):
    cells = [NOTATIONS[notation](x) for x in AMOUNTS]
    plain = write(kith, "plain.csv", profit=AMOUNTS, label=COINS)
    expected = distances(kith, plain, plain, "-k", 3)
    train = write(kith, profit=cells, label=COINS)
    kith.run("fit", train, "-k", 3, "--scale", "none", "-o", "m")
    assert distances(kith, "m", train) == expected
    assert distances(kith, "m", write(kith, "q.csv", profit=cells[:1])) == expected[:3]
    assert distances(kith, "m", plain) == expected


def test_an_amount_that_may_be_thousands_stops(kith):
    train = write(kith, price=["R$ 16.890", "R$ 990"])
    assert "'R$ 16.890' is ambiguous" in kith.error("search", train, "-k", 1)
    assert distances(kith, train, "-k", 1, "--decimal", ",")[0] == 15900


def test_a_dash_for_no_cents_is_no_minus(kith):
    assert distances(kith, write(kith, price=["Rs. 500/-", "Rs. 499.50"]), "-k", 1)[0] == 0.5


def test_a_first_row_of_bounds_is_no_header(kith):
    train = write(kith, kids=["3+", 0, 1] * 9, seats=["more", 2, 4] * 9, label=COINS[:27])
    assert roles(kith, train) == ["category", "category", "label"]


def test_indian_grouping(kith):
    assert distances(kith, write(kith, price=["₹4,50,000", "₹1,00,50,000"]), "-k", 1)[0] == 9600000


def test_a_target_may_have_a_unit(kith):
    sizes = RANDOM.integers(16, 60, N) * 50
    prices = [f"${size * 9:,}" for size in sizes]
    train = write(kith, engine=[f"{size} CC" for size in sizes], age=NOISE, price=prices)
    assert kith.json("eval", train, "--label", "price")["r2"] > 0.98
    assert "'engine' in 'CC', 'price' in '$'" in fit(kith, train, "--label", "price")


@pytest.mark.parametrize(
    ("usual", "odd", "names"),
    [
        ("{} kg", "{} lb", ["'kg'", "'lb'"]),
        ("${}", "€{}", ["'$'", "'€'"]),
        ("{} mW", "{} MW", ["'mW'", "'MW'"]),
        ("{} m", "{} ms", ["'m'", "'ms'"]),
        ("{}K", "{}", ["'K'", "no unit"]),
    ],
)
@pytest.mark.parametrize("step", [3, N])
def test_mixed_units_stop_and_are_named(kith, usual, odd, names, step):
    cells = [(usual if i % step else odd).format(abs(x)) for i, x in enumerate(AMOUNTS)]
    train = write(kith, w=cells, x=NOISE, label=COINS)
    message = kith.error("eval", train)
    assert all(name in message for name in [*names, "line 2, column 1 (w)"])
    kith.run("eval", train, "--drop", "w")


def test_a_unit_on_fewer_than_half_of_the_numbers_stops_too(kith):
    cells = [f"{i / 10}K" if i % 3 == 0 else 500 + i for i in range(N)]
    assert "'0.0K'" in kith.error("eval", write(kith, w=cells, x=NOISE, label=COINS))


@pytest.mark.parametrize("header", [True, False])
def test_queries_may_not_bring_another_unit(kith, header):
    fit(kith, write(kith, w=[f"{x} kg" for x in AMOUNTS], x=NOISE, label=COINS))
    message = kith.error("predict", "m", write(kith, "q.csv", header, w=["5 lb"], x=[0.5]))
    assert "'lb'" in message
    assert "'kg'" in message
    assert "'%'" in kith.error("predict", "m", write(kith, "q.csv", w=[5], x=["5%"]))


@pytest.mark.parametrize(
    "values",
    [
        ["V10", "V11", "V12"],
        ["Store 1", "Store 2"],
        ["R10", "R11", "R12"],
        ["R-22", "R-32"],
        ["rs4680", "rs6265"],
        [f"{flat}{side}" for flat in range(1, 16) for side in "AB"],
        [f"{10**power:,}+" for power in range(1, 9)],
        [f"{year}-{(year + 1) % 100:02}" for year in range(1996, 2018)],
        ["1st", "2nd", "3rd"],
        ["6 months", "1 year", "2 years"],
        ["18-24", "25-34", "65+"],
        ["0", "1", "2", "3+"],
        ["2", "4", "more"],
        ["< 1 year", "1 year", *(f"{n} years" for n in range(2, 10)), "10+ years"],
        [f"{row}{seat}" for row in range(1, 6) for seat in "ABCDEF"],
    ],
    ids=lambda values: values[-1],
)
def test_codes_and_bands_are_categories(kith, values):
    assert roles(kith, write(kith, a=np.resize(values, N), x=NOISE, label=COINS))[0] == "category"


def test_classes_with_a_unit_match_beside_new_ones(kith):
    assert classes(kith, ["3G", "4G"]) == ["3G", "4G"]
    test = write(kith, "test.csv", x=[0.5, 1.5, 1.5], label=["3G", "4G", "wifi"])
    assert kith.json("eval", "m", test)["accuracy"] == pytest.approx(2 / 3)


def test_a_refusal_names_every_column_at_fault(kith):
    slips = {name: [*NOISE[1:], "oops"] for name in ["p", "q", "label"]}
    message = kith.error("eval", write(kith, **slips, fine=OTHER))
    assert all(name in message for name in ["(p)", "'q'", "'label'"])
    assert "fine" not in message
    fit(kith, write(kith, p=NOISE, q=OTHER, label=COINS))
    message = kith.error("predict", "m", write(kith, "q.csv", p=[1, "x"], q=[2, "y"]))
    assert "(p)" in message
    assert "'q'" in message


# ---- Gaps ----


def with_code(values, code, step=10):
    return np.where(np.arange(N) % step == 3, code, values)


@pytest.mark.parametrize("code", [-200, -9999, 9999, 65535])
def test_a_far_number_in_several_columns_is_a_gap(kith, code):
    columns = {"temp": 20 + 4 * NOISE, "flow": 900 + AMOUNTS / 9, "label": 50 + 9 * OTHER}
    train = write(kith, **{name: with_code(values, code) for name, values in columns.items()})
    assert kith.json("eval", train)["r2"] < 0.2
    assert f"{code} is far from all other values" in kith.run("eval", train, "-q")[1]
    assert kith.json("eval", train, "--keep-sentinels")["r2"] > 0.9


@pytest.mark.parametrize("header", [True, False])
def test_a_saved_model_knows_its_sentinel_in_all_columns(kith, header):
    fit(kith, write(kith, a=with_code(NOISE, -200), b=with_code(OTHER, -200), c=NOISE, label=COINS))
    kith.run("add", "m", write(kith, "more.csv", a=[-200], b=[1], c=[-200], label=["heads"]))
    coded = write(kith, "coded.csv", header, a=[-200, 0.5], b=[1.0, 0.5], c=[0.1, -200])
    empty = write(kith, "empty.csv", header, a=["NA", 0.5], b=[1.0, 0.5], c=[0.1, "NA"])
    assert distances(kith, "m", coded) == distances(kith, "m", empty)
    assert distances(kith, "m", coded)[0] < 0.2


@pytest.mark.parametrize(
    ("a", "b", "is_gap"),
    [
        (with_code(NOISE, -999, N), OTHER, True),
        (with_code(np.arange(N) % 60, 999), OTHER, True),
        (with_code(NOISE, -200), with_code(abs(AMOUNTS), -200), True),
        (with_code(INCOMES, -999), OTHER, True),
        (with_code(INCOMES, -200), with_code(abs(AMOUNTS), -200), True),
        (with_code(INCOMES, -200), OTHER, False),
        (np.arange(N) % 3 - 1, np.arange(N) // 2 % 3 - 1, False),
        (with_code(NOISE, 500), OTHER, False),
        (with_code(NOISE, 500, N), with_code(OTHER, 500, N), False),
        (with_code(NOISE + 70, 0), with_code(OTHER + 70, 0), False),
        (with_code(abs(AMOUNTS), -1), with_code(abs(NOISE), -1), True),
        (with_code(18 + np.arange(N) % 60, -1), with_code(170 + 9 * NOISE, -1), True),
        (with_code(18 + np.arange(N) % 60, -1), OTHER, False),
        (np.arange(N) % 30 - 1, np.arange(N) % 17 - 1, False),
        (np.where(np.arange(N) % 4, -999, NOISE), OTHER, True),
        (with_code(1 + np.arange(N) % 5, 99), with_code(1 + np.arange(N) % 7, 99), True),
        (with_code(NOISE, 500), with_code(OTHER, 500), True),
        (with_code(np.arange(N) % 31, 100), with_code(np.arange(N) % 29, 100), False),
        (np.resize([1, 7, 30, 365], N), np.resize([1, 2, 14, 30, 365], N), False),
        (np.resize([4.99, 9.99, 19.99, 99.99], N), OTHER, False),
        (with_code(np.arange(N) % 29 * 100 + 99 + 100, 9999), OTHER, False),
        (with_code(abs(AMOUNTS) / 4, 999), OTHER, False),
    ],
)
def test_what_counts_as_a_sentinel(kith, a, b, is_gap):
    assert ("taken for a gap" in fit(kith, write(kith, a=a, b=b, label=COINS))) == is_gap


@pytest.mark.parametrize("header", [True, False])
def test_missing_can_name_a_column(kith, header):
    columns = {"children": np.arange(N) % 3, "pressure": with_code(70 + NOISE, 0)}
    train = write(kith, **columns, label=np.arange(N) % 2)
    assert "12 missing numbers, in column 'pressure'" in fit(kith, train, "--missing", "Pressure=0")
    assert kith.json("info", "m")["n_rows"] == N
    query = write(kith, "q.csv", header, children=[0], pressure=[0])
    assert distances(kith, "m", query)[0] < 0.1
    assert "no column 'presure'" in kith.error("eval", train, "--missing", "presure=0")


def test_missing_can_name_an_attribute(kith):
    head = "@relation r\n@attribute a real\n@attribute b real\n@attribute c {0,1}\n@data\n"
    (kith.folder / "t.arff").write_text(head + "0,0,0\n1,5,1\n2,6,0\n")
    assert "1 missing number, in column 'b'" in fit(kith, "t.arff", "--missing", "b=0")


@pytest.mark.parametrize("header", [True, False])
def test_na_among_codes_is_a_value(kith, header):
    assert classes(kith, ["NA", "EU", "AS"]) == ["NA", "EU", "AS"]
    assert kith.json("eval", "m", write(kith, "one.csv", x=[0.5], label=["NA"]))["accuracy"] == 1
    assert "NA" not in classes(kith, ["NA", "EU", "AS"], "--missing", "NA")
    assert "NA" not in classes(kith, ["NA", "MALE", "FEMALE"])
    assert "NA" in classes(kith, ["NA", "EMEA", "APAC", "LATAM"])
    assert "NA" not in classes(kith, ["NA", "YES", "NO"])
    fit(kith, write(kith, region=["", "NA", "EU"], x=[1.5] * 3, label=[*"abc"]))
    assert predictions(kith, "m", write(kith, "q.csv", header, region=["NA"], x=[1.5])) == ["b"]


# ---- Dates ----


@pytest.mark.parametrize(
    "spell",
    [
        "201405{:02}T000000".format,
        "201405{:02}T093000Z".format,
        "201405{:02}".format,
        "201405{:02}T0930".format,
        "201405{:02}093000".format,
        "201405{:02} 09:30:00".format,
        "2014年5月{}日".format,
        "2014:05:{:02} 09:30:00".format,
        "{:02}/May/2014:09:30:00 +0200".format,
        "May-{:02}-2014".format,
        lambda day: f"Sept. {day}{ {1: 'st', 2: 'nd', 3: 'rd'}.get(day % 20, 'th') }, 2014",
        lambda day: f"2014-05-{day:02} " + ("09:00 PDT" if day < 25 else "12:00 EDT"),
        lambda day: f"05-{day:02}-14" if day <= 12 else f"5/{day}/14",
        "Mon, {} May 2014 09:30:00 GMT".format,
        lambda day: f"05-{day:02}-2014" if day <= 12 else f"5/{day}/2014",
        lambda day: f"2014-05-{day:02}" if day % 2 else f"2014/5/{day}",
    ],
)
def test_more_dates(kith, spell):
    kith.run("fit", write(kith, day=map(spell, range(1, 25))), "--label", "none", "-o", "m")
    query = write(kith, "q.csv", day=[spell(26)])
    assert distances(kith, "m", query, "-k", 1, "--scale", "none") == [2 * 86400]


@pytest.mark.parametrize(
    ("period", "first_day"),
    [
        ("2020Q3", "2020-07-01"),
        ("1969-Q4", "1969-10-01"),
        ("2020M02", "2020-02-01"),
        ("2020-W01", "2019-12-30"),
        ("2021-W01", "2021-01-04"),
        ("2015W53", "2015-12-28"),
        ("1965-W10", "1965-03-08"),
    ],
)
def test_a_period_is_its_first_day(kith, period, first_day):
    kith.run("fit", write(kith, day=[first_day]), "--label", "none", "-o", "m")
    assert distances(kith, "m", write(kith, "q.csv", day=[period]), "--scale", "none") == [0]


def test_dates_in_two_formats_stop(kith):
    days = [f"2019-03-{i % 28 + 1:02}" if i % 3 else f"3/{i % 28 + 1}/2019" for i in range(N)]
    message = kith.error("eval", write(kith, day=days, x=NOISE, label=COINS))
    assert "'3/1/2019' is no date like %Y-%m-%d" in message


def test_dates_are_never_left_unscaled(kith):
    days = np.datetime64("2023-01-01") + RANDOM.permutation(N)
    train = write(kith, sold=days, sqft=AMOUNTS, label=np.argsort(days.argsort()) + NOISE)
    assert kith.json("eval", train)["scale"] != "none"
    assert " none " not in kith.run("tune", train, "-k", 3)[0]
    assert max(distances(kith, train, "-k", 1)) < 2
    assert min(distances(kith, train, "-k", 1, "--scale", "none")) >= 86400
    assert max(distances(kith, write(kith, city=COINS, sqft=AMOUNTS), "-k", 1)) < 2


# ---- Spellings ----


@pytest.mark.parametrize(
    "labels",
    [[*"aAbB"], ["AA", "Aa", "aa"], ["AaBb", "AABB", "aabb"], ["250.1", "250.10", "V10"]],
    ids="-".join,
)
def test_codes_stay_apart(kith, labels):
    assert classes(kith, labels) == labels
    kith.run("add", "m", "t.csv")
    assert predictions(kith, "m", "q.csv") == labels
    assert len(set(classes(kith, labels, "--spellings", "merge"))) < len(labels)


@pytest.mark.parametrize("labels", [["Yes", "yes", "YES", "No", "no"], [*"yYnN"]], ids="-".join)
def test_words_merge(kith, labels):
    assert len(set(classes(kith, labels))) == 2
    assert classes(kith, labels, "--spellings", "exact") == labels


def test_numbers_as_classes(kith):
    assert classes(kith, ["1.1", "1.10"], "--task", "classify") == ["1.1", "1.10"]
    assert classes(kith, ["1", "1.0", "2"]) == ["1", "1", "2"]


def test_a_new_code_is_not_taken_for_a_known_one(kith):
    classes(kith, ["250.1", "V10"])
    kith.run("add", "m", write(kith, "more.csv", x=[9.5], label=["250.10"]))
    assert predictions(kith, "m", "more.csv") == ["250.10"]


def test_declared_values_stay_apart(kith):
    head = "@relation r\n@attribute c {Red,red,Blue}\n@attribute y {Yes,yes,No}\n@data\n"
    (kith.folder / "t.arff").write_text(head + "Red,Yes\nred,yes\nBlue,No\n")
    fit(kith, "t.arff")
    queries = write(kith, "q.csv", c=["red", "Red", "BLUE"])
    assert predictions(kith, "m", queries) == ["yes", "Yes", "No"]


@pytest.mark.parametrize("flags", [(["False", "True"], [0, 1]), ([0, 1], ["FALSE", "TRUE"])])
def test_flags_match_ones_and_zeros(kith, flags):
    fit(kith, write(kith, member=flags[0], label=["out", "in"]))
    assert distances(kith, "m", write(kith, "q.csv", member=flags[1])) == [0, 0]
    assert predictions(kith, "m", "q.csv") == ["out", "in"]


# ---- Later tables ----


@pytest.mark.parametrize("name", ["Sib Sp", "sib_sp", "Sib.Sp", "SIB-SP"])
def test_names_match_whatever_parts_their_words(kith, name):
    train = write(kith, SibSp=[0, 5], x11=[1, 1], label=[*"ab"])
    queries = write(kith, "q.csv", **{"X 11": [1, 1], name: [5, 0]})
    assert predictions(kith, train, queries, "-k", 1) == ["b", "a"]
    queries = write(kith, "q.csv", **{"x1_1": [1], name: [5]})
    assert "lacks the column 'x11'" in kith.error("predict", train, queries, "--label", "label")


@pytest.mark.parametrize("scale", ["standard", "relevance"])
@pytest.mark.parametrize("values", [(0, 1), ("fine", "faulty")], ids=["number", "category"])
@pytest.mark.parametrize("first_batch", [1, 39])
def test_a_column_that_was_constant_counts_once_it_varies(kith, scale, values, first_batch):
    train = write(kith, x=NOISE, fault=[values[0]] * N, label=np.where(NOISE > 0, "ok", "worn"))
    kith.run("fit", train, "-k", 3, "--scale", scale, "-o", "m")
    for x in np.split(OTHER[:40], [first_batch]):
        more = write(kith, x=x, fault=[values[1]] * len(x), label=["broken"] * len(x))
        kith.run("add", "m", more)
    test = write(kith, x=OTHER[40:] / 2, fault=[values[1]] * 80, label=["broken"] * 80)
    assert kith.json("eval", "m", test)["accuracy"] == 1


def test_a_shrunken_model_tells_of_a_column_that_it_ignores(kith):
    train = write(kith, fault=[0] * N, x=NOISE, z=OTHER, label=COINS)
    kith.run("shrink", train, "-k", 3, "--scale", "standard", "--dims", 2, "-o", "m")
    assert "all alike" not in kith.run("add", "m", train)[1]
    more = write(kith, "more.csv", fault=[1], x=[0.5], z=[0.5], label=COINS[:1])
    assert "all alike in column 'fault', which it ignores" in kith.run("add", "m", more)[1]
