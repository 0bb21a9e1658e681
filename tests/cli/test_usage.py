import re

import pytest

COMMANDS = [
    "eval",
    "predict",
    "search",
    "tune",
    "fit",
    "add",
    "remove",
    "explain",
    "audit",
    "shrink",
    "info",
]


def flags_in_help(kith, command):
    out, _ = kith.run(command, "--help")
    assert max(map(len, out.split("Examples:")[0].splitlines())) <= 80
    return dict(re.findall(r"^  (?:-\w, )?(--?[a-z-]+) ([A-Z]*)", out, re.MULTILINE))


def test_help_and_version(kith):
    assert all(f"kith {command} " in kith.run("--help")[0] for command in COMMANDS)
    assert max(map(len, kith.run("--help")[0].splitlines())) <= 80
    assert kith.run("help", "search") == kith.run("search", "-h")
    assert re.fullmatch(r"kith \d+\.\d+\.\d+\n", kith.run("--version")[0])


def test_a_flag_missing_from_a_commands_help_is_refused(kith):
    flags = {command: flags_in_help(kith, command) for command in COMMANDS}
    assert flags["eval"]["--folds"] == "M"
    assert "--folds" not in flags["search"]
    for command in COMMANDS:
        for flag in set().union(*flags.values()) - set(flags[command]):
            message = kith.error(command, "a", flag, "1", code=2)
            assert f"{flag} does not apply to kith {command}" in message


def test_the_manual_has_every_flag(kith, request):
    manual = (request.config.rootpath / "docs" / "cli.md").read_text(encoding="utf-8")
    for command in COMMANDS:
        assert [flag for flag in flags_in_help(kith, command) if f"`{flag}" not in manual] == []


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("", "a command is missing"),
        ("evaluate a", "'evaluate' is not a command"),
        ("eval -k 1", "a file is missing"),
        ("predict a -k 1", "SOURCE QUERIES"),
        ("eval a b c -k 1", "'c' is one file too many"),
        ("eval - - -k 1", "only one file can be '-'"),
        ("tune a b", "'b' is one file too many"),
        ("fit a", "give -o MODEL"),
        ("fit a -o - --json", "cannot both go to standard output"),
        ("add a", "MODEL ROWS"),
        ("remove a", "give --ids"),
        ("eval a -k 1,3", "not '1,3'"),
        ("tune a -k 9-1", "ranges that go up"),
        ("tune a -k 1:9:0", "from 1 up, not '0'"),
        ("tune a -k 1-", "not ''"),
        ("tune a -k 1-99999999999", "up to 1000 values"),
        ("tune a --metric euclidean,far", "not 'far'"),
        ("tune a --metric cosine,minkowski", "needs its power"),
        ("eval a --decimal ;", "point or comma"),
        ("eval a -k", "-k needs a value"),
        ("eval a -k 1 -o --json", "--output needs a value"),
        ("eval a -k 0", "-k takes a whole number from 1 up, not '0'"),
        ("eval a -k -3", "not '-3'"),
        ("eval a -k 2.5", "not '2.5'"),
        ("eval a -k 99999999999999999999", "too large"),
        ("eval a -k 1 -k 2", "-k is given twice"),
        ("eval a -k 1 --drop x --drop y", "join the columns with commas"),
        ("eval a -k 1 --label=", "--label is empty"),
        ("eval a -k 1 --fast", "unknown option '--fast'"),
        ("eval a -k 1 -z", "unknown option '-z'"),
        ("eval a -k 1 --weight distance", "did you mean --weights?"),
        ("eval a -k 1 --json=yes", "--json takes no value"),
        ("eval a -k 1 --weights far", "uniform, distance, linear or exponential, not 'far'"),
        ("eval a -k 1 --radius 1", "-k or --radius, not both"),
        ("eval a --radius nan", "not 'nan'"),
        ("eval a --radius 1,5", "not '1,5'"),
        ("eval a -k 1 --outside error", "only with --radius"),
        ("eval a -k 1 --p 3", "only with --metric minkowski"),
        ("eval a -k 1 --metric minkowski", "needs its power"),
        ("eval a -k 1 --metric minkowski --p 0", "above 0"),
        ("eval a -k 1 --metric hamming --scale minmax", "does not apply to --metric hamming"),
        ("eval a -k 1 --folds 1", "from 2 up"),
        ("eval a -k 1 --holdout 30", "between 0 and 1"),
        ("eval a -k 1 --folds 2 --holdout 0.5", "not both"),
        ("eval a b -k 1 --folds 2", "--folds does not apply with a TEST file"),
        ("eval a -k 1 --test-labels b", "needs a TEST file"),
        ("eval a -k 1 --label x --labels b", "not both"),
        ("eval a -k 1 --delimiter ab", "one character"),
        ("eval a -k 1 --threads 0", "from 1 up"),
        ("predict a b --interval 90", "between 0 and 1"),
        ("predict a b --interval 100%", "between 0 and 1"),
        ("search a --algorithm brute --recall 0.9", "only with --algorithm ivf or lsh"),
        ("search a --algorithm lsh --recall 95", "above 0 and up to 1"),
        ("search a --memory 512", "with its unit"),
        ("search a --memory 2Gbit", "not '2Gbit'"),
        ("search a --memory -1G", "not '-1G'"),
        ("search a --memory 1e30T", "not '1e30T'"),
        ("eval a --image 28x28", "only with --report"),
        ("eval a --report r --image 28", "a width and a height"),
        ("eval a --report r --image 28x-28", "a width and a height"),
        ("explain a b --row 0", "from 1 up"),
        ("shrink a --dims 0", "from 1 up"),
        ("shrink a --dims 1.5", "a count, such as 50, or a share"),
        ("shrink a --rows 100%", "a share under 100%"),
        ("shrink a --dims 5 --max-loss 1", "--dims or --max-loss, not both"),
        ("shrink a --rows 5 --method edit", "--rows does not apply to --method edit"),
        ("shrink a --dims 5 --method centres", "needs their number"),
        ("shrink a --rows 5 --projection random", "needs the number of dimensions"),
        ("shrink a --dims 90% --projection random", "not a share"),
        ("shrink a --dims 5 -o -", "cannot both go to standard output"),
        ("--generate fish", "man, bash and zsh"),
    ],
)
def test_bad_usage(kith, line, cause):
    assert cause in kith.error(*line.split(), code=2)


@pytest.mark.parametrize("flag", ["--proba", "--positive=1", "--balanced"])
def test_flags_for_classes_are_refused_in_regression(kith, flag):
    prices = kith.write("prices.csv", ["x", "y"], [[1, 0.5], [4, 1.5]])
    assert "only to classes" in kith.error("predict", prices, prices, "-k1", flag, code=2)


def test_options_go_anywhere_and_a_file_may_look_like_one(kith, pets, tmp_path):
    expected = kith.rows("predict", *pets, "-k", 1)
    (tmp_path / pets[1]).rename(tmp_path / "-k")
    assert kith.rows("predict", "-k1", pets[0], "--metric=Euclidean", "--", "-k") == expected
