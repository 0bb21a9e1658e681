"""Each report as Chromium renders it. One browser serves all the tests."""

import base64
import gzip
import io
import struct
from pathlib import Path

import numpy as np
import pytest
from browser import Browser
from PIL import Image

AWKWARD = [
    "<b>&\"'",
    '"><img src=x onerror=console.error(1)>',
    "</title></svg></style><script>console.error(2)</script>",
    "&amp; %s %n",
]
LONG = "W" * 5000


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    running = Browser(tmp_path_factory.mktemp("profile"))
    yield running
    running.close()


def faults_of(browser, path):
    """What any page must be free of, in a narrow and in a wide window."""
    browser.open(path)
    faults = []
    for width, scheme in [(320, "dark"), (1200, "light")]:
        browser.show(width, scheme)
        if browser.evaluate("document.documentElement.scrollWidth") > width:
            faults.append(f"wider than {width}")
    if not all(browser.each("img", "it.naturalWidth > 0")):
        faults.append("broken picture")
    if any(browser.each("tr", "it.cells.length - it.closest('table').rows[0].cells.length")):
        faults.append("ragged table")
    if browser.each("script, [onerror]"):
        faults.append("script")
    if browser.complaints():
        faults.append(f"console: {browser.complaints()}")
    fetched = [url for url in browser.requests() if not url.startswith("data:")]
    return faults if fetched == [path.as_uri()] else [*faults, f"requests: {fetched}"]


@pytest.fixture
def show(kith, browser):
    """Opens a command's report, checks it, and returns the command's JSON."""

    def run(*arguments, max_kb=100):
        result = kith.json(*arguments, "--report", "page.html")
        path = kith.folder / "page.html"
        assert faults_of(browser, path) == []
        assert path.stat().st_size < 1000 * max_kb
        return result

    return run


def tiles(browser):
    return dict(zip(browser.each(".tiles dt"), browser.each(".tiles .value"), strict=True))


def cells(browser, rows):
    return browser.each(rows, "[...it.children].map(cell => cell.textContent)")


def pixels(address):
    return np.array(Image.open(io.BytesIO(base64.b64decode(address.split(",")[1]))))


def test_the_checks_catch_a_bad_page(browser, tmp_path):
    path = tmp_path / "bad.html"
    path.write_text(
        '<p style="width:500px"><img src="lost.png"><script>console.log(1)</script>'
        "<table><tr><th><tr><td><td></table>"
    )
    kinds = [fault.split(":")[0] for fault in faults_of(browser, path)]
    assert kinds == [
        "wider than 320",
        "broken picture",
        "ragged table",
        "script",
        "console",
        "requests",
    ]


def test_the_policy_forbids_any_fetch(kith, browser, show, blobs):
    show("tune", "train.csv", "-k", 1)
    Image.new("L", (1, 1)).save(kith.folder / "there.png")
    path = kith.folder / "page.html"
    path.write_text(path.read_text().replace("<main>", '<main><img src="there.png">'))
    assert "broken picture" in faults_of(browser, path)
    assert "Content Security Policy" in str(browser.complaints())


@pytest.fixture
def awkward(kith):
    """Markup in the file's name, the header, the ids, a category and the labels."""
    random = np.random.default_rng(3)
    labels = [*AWKWARD, LONG, "bell\a\u202e"]
    rows = [
        [f"{AWKWARD[i % 2]}{i}", random.normal(), AWKWARD[random.integers(2)], labels[i % 6]]
        for i in range(90)
    ]
    rows[1][1:3] = rows[0][1:3]
    return kith.write('<u>&".csv', ["id", "<u>x</u>", '"kind" & <u>', "label"], rows)


@pytest.mark.parametrize(
    ("command", "flags"),
    [(command, ()) for command in ["eval", "tune", "explain", "audit", "shrink"]]
    + [(command, ("--image", "2x1")) for command in ["eval", "explain", "audit"]],
)
def test_users_text_stays_text(browser, show, awkward, command, flags):
    more = {"explain": (awkward, "--row", 1, "-k", 64, "--top", 64), "audit": ()}.get(
        command, ("-k", 5)
    )
    show(command, awkward, *more, *flags)
    assert browser.evaluate("document.title") == f"kith {command}: {awkward}"
    assert browser.each("u, b > b, bdi > *, title > *, img:not([src^='data:image/png'])") == []
    if command not in ("tune", "shrink"):
        text = browser.evaluate("document.body.textContent")
        assert all(label in text for label in AWKWARD)
        assert "W" * 120 + "…" in text
        assert "bell\\x07\\u202e" in text


def test_eval_shows_the_scores_and_the_confusion(browser, show, blobs):
    scores = show("eval", "train.csv", "test.csv", "-k", 5, "--interval", 0.8)
    shown = tiles(browser)
    assert shown["Accuracy"] == f"{scores['accuracy']:.2%}"
    assert shown["Coverage"] == f"{scores['coverage']:.2%}"
    counts = [int(text or 0) for text in browser.each(".matrix > div")]
    assert counts == np.ravel(scores["confusion"]).tolist()
    assert cells(browser, ".many-bars tbody tr") == [
        [
            it["class"],
            *(f"{it[key]:.4f}" for key in ("precision", "recall", "f1")),
            str(it["support"]),
            f"{it['coverage']:.2%}",
        ]
        for it in scores["per_class"]
    ]


def test_a_mistake_stands_beside_the_rows_that_search_finds(kith, browser, show, blobs):
    _, train_labels, _, test_labels = blobs
    flags = ("train.csv", "test.csv", "-k", 5, "--scale", "standard")
    show("eval", *flags)
    query, *neighbours = cells(browser, ".case:first-child tbody tr")
    found = [row for row in kith.rows("search", *flags) if row[0] == query[0]]
    assert int(query[1]) == test_labels[int(query[0]) - 1]
    assert [row[:3] for row in neighbours] == [
        [row, str(train_labels[int(row) - 1]), f"{float(distance):.4g}"]
        for _, _, row, distance in found
    ]


def test_eval_warns_of_a_model_that_learned_nothing(kith, browser, show):
    kith.write("rare.csv", ["x", "label"], [[i * 0.7, "ab"[i % 10 == 0]] for i in range(50)])
    show("eval", "rare.csv", "-k", 9)
    baseline, ignored = browser.each(".warning")
    assert "no better" in baseline
    assert ignored == "Warning: the model never predicts the class 'b'."


@pytest.mark.parametrize("n_classes", [26, 40, 1000, 1001])
def test_many_classes_make_a_small_page(kith, browser, show, n_classes):
    random = np.random.default_rng(4)
    labels = np.arange(4 * n_classes) % n_classes
    rows = [[label + random.normal(), f"a class with a long name, {label}"] for label in labels]
    show("eval", kith.write("many.csv", ["x", "label"], rows), "-k", 1, max_kb=120)
    assert len(browser.each(".matrix > div")) == (n_classes**2 if n_classes <= 40 else 0)
    assert len(browser.each(".heat")) == (n_classes == 1000)
    assert len(browser.each(".many-bars tbody tr")) == (n_classes if n_classes <= 40 else 20)


def test_many_rows_make_a_small_page(kith, browser, show):
    np.save(kith.folder / "noise.npy", np.random.default_rng(5).uniform(size=(200_000, 2)))
    scores = show("eval", "noise.npy", "--label", 2, "-k", 1, "--holdout", 0.5, max_kb=450)
    assert tiles(browser)["RMSE"] == f"{scores['rmse']:.4g}"
    assert len(browser.each(".chart")) == 2


@pytest.mark.parametrize("values", [[2.5], [1e-300, 3e-300], [-1e150, 1e150], [1e9 + 0.5, 1e9]])
def test_charts_hold_any_range(kith, browser, show, values):
    rows = [[i * 0.3, values[i % len(values)]] for i in range(30)]
    kith.write("range.csv", ["x", "y"], rows)
    for command in ["eval", "tune"]:
        show(command, "range.csv", "-k", 2, "--task", "regress")
        for marks in browser.each(
            ".axes", "[...it.querySelectorAll('.y')].map(y => y.textContent)"
        ):
            assert len(set(marks)) == len(marks) > 0


def test_rows_without_a_prediction_are_told(browser, show, blobs):
    for task in ["classify", "regress"]:
        show("eval", "train.csv", "test.csv", "--radius", 0, "--task", task)
        assert "40 of 40 rows had no row inside the radius." in browser.each(".warning")


def test_tune_draws_held_out_and_training_scores_for_each_metric(browser, show, blobs):
    grid = ("-k", "1,3,9", "--metric", "euclidean,chebyshev", "--scale", "standard")
    tuning = show("tune", "train.csv", *grid, "--weights", "uniform", "--score", "accuracy")
    assert browser.each("h3") == ["euclidean, scale standard", "chebyshev, scale standard"]
    assert browser.each("circle.c0") == [
        f"k = {it['k']}: {it['accuracy']:.2%}" for it in tuning["candidates"]
    ]
    assert browser.each("circle.ring") == [f"the best: k = {tuning['best']['k']}"]
    # At k = 1 each training row finds itself, which is the top of the chart.
    assert browser.each("path.dashed", "it.getPointAtLength(0).y") == [4, 4]
    assert cells(browser, "tbody tr.marked")[0] == cells(browser, "tbody tr")[0]


def test_a_long_line_is_thinned_and_keeps_its_ends(kith, browser, show):
    rows = np.random.default_rng(6).normal(size=(301, 2)).tolist()
    space = ("--metric", "euclidean", "--scale", "none", "--weights", "uniform")
    show("tune", kith.write("big.csv", ["x", "y"], rows), "-k", "1-300", *space)
    for line in browser.each("path", "it.getAttribute('d')"):
        assert line.startswith("M4.00 ")
        assert line.split("L")[-1].startswith("96.00 ")
        assert 100 < line.count("L") <= 200


@pytest.mark.parametrize("shape", [(4, 9), (5, 4, 3)])
def test_idx_rows_are_drawn_pixel_for_pixel(kith, browser, show, shape):
    random = np.random.default_rng(7)
    images = random.integers(0, 256, (40, *shape), dtype=np.uint8)
    labels = random.integers(0, 3, 40, dtype=np.uint8)
    for name, array in [("images.gz", images), ("labels.gz", labels)]:
        header = struct.pack(f">2xBB{array.ndim}I", 8, array.ndim, *array.shape)
        (kith.folder / name).write_bytes(gzip.compress(header + array.tobytes()))
    show("eval", "images.gz", "--labels", "labels.gz", "-k", 3)
    shown = browser.each(".strip img", "[it.alt, it.src]")
    assert len(shown) == 8 * 4
    for name, address in shown:
        assert np.array_equal(pixels(address), images[int(name.removeprefix("row ")) - 1])


def test_large_pictures_are_scaled_down(kith, browser, show):
    rows = np.random.default_rng(8).integers(0, 4, (20, 1)) * np.ones((1, 200 * 100), np.uint8)
    np.save(kith.folder / "rows.npy", rows.astype(np.uint8))
    np.save(kith.folder / "labels.npy", np.arange(20) % 3)
    show("eval", "rows.npy", "--labels", "labels.npy", "-k", 1, "--image", "200x100")
    name, address = browser.each(".strip img", "[it.alt, it.src]")[0]
    assert np.array_equal(pixels(address), np.full((34, 67), 85 * rows[int(name[4:]) - 1, 0]))


def test_explain_shows_the_vote_the_neighbours_and_a_true_map(kith, browser, show):
    """Rows with two features fit a flat map exactly."""
    rows = [[3, 4, "a"], [-6, 8, "b"], [0, -2, "a"], [0, -2, "a"], [50, 50, "b"]]
    kith.write("known.csv", ["x", "z", "label"], rows)
    kith.write("new.csv", ["x", "z"], [[0, 0]])
    show("explain", "known.csv", "new.csv", "-k", 4, "--scale", "none")
    assert tiles(browser) == {"Prediction": "a", "Neighbours": "4", "Nearest row": "3"}
    votes = cells(browser, ".long-bars:not(.signed) tbody tr")
    assert votes == [["a", "75.00%", "3"], ["b", "25.00%", "1"]]
    assert cells(browser, ".signed tbody tr")[-1] == ["This row", "", "75.0%"]
    assert cells(browser, "tr.marked ~ tr")[-1] == ["4", "2", "b", "10", "25.00%", "8", "-6"]
    centres = "[it.cx.baseVal.value, it.cy.baseVal.value]"
    *neighbours, query = np.array(browser.each("circle", centres))
    reach = np.linalg.norm(neighbours - query, axis=1)
    assert 10 * reach / reach[0] == pytest.approx([10, 5, 2, 2], abs=0.02)
    assert browser.each("text.above") == ["+1"]


def test_explain_tells_of_a_tie_and_of_filled_values(kith, browser, show):
    kith.write("known.csv", ["x", "z", "label"], [[1, 1, "a"], [2, 2, "b"], [9, 6, "b"]])
    kith.write("new.csv", ["x", "z"], [[1, ""]])
    show("explain", "known.csv", "new.csv", "-k", 2, "--scale", "none")
    tie, filled = browser.each(".warning")
    assert "tie" in tie
    assert "lacks 1 number" in filled
    assert browser.each("td.filled") == ["3*"]


def test_explain_draws_where_pictures_differ(kith, browser, show):
    rows = [["a", 0, 0, 9, 0, 0, 0], ["b", 9, 9, 9, 9, 9, 9]]
    kith.write("known.csv", ["label", *"uvwxyz"], rows)
    kith.write("new.csv", [*"uvwxyz"], [[0, 0, 0, 0, 0, 0]])
    show("explain", "known.csv", "new.csv", "-k", 1, "--image", "3x2")
    (address,) = browser.each(".heat", "it.src")
    assert pixels(address).tolist() == [[0, 0, 255], [0, 0, 0]]


def test_audit_lists_what_was_planted(kith, browser, show):
    rows = [[100 * (i % 2) + i / 100, "ab"[i % 2]] for i in range(60)]
    rows += [[0.305, "b"], [900, "b"], *[[100.7, "b"]] * 8, [100.7, "a"]]
    show("audit", kith.write("rows.csv", ["x", "label"], rows))
    labels, outliers, duplicates = (
        cells(browser, f"section:nth-child({place}) tbody tr") for place in (2, 3, 4)
    )
    assert sorted(row[:3] for row in labels) == [["61", "b", "a"], ["71", "a", "b"]]
    assert (outliers[0][0], outliers[0][-1]) == ("62", "900")
    ((copies, listed, _),) = duplicates
    assert copies == "9, labels differ"
    assert listed.endswith("71\xa0(a), …")


@pytest.mark.parametrize("flags", [("--label", "none"), ("--task", "regress")])
@pytest.mark.parametrize("image", [(), ("--image", "2x2")])
def test_audit_needs_no_classes(browser, show, blobs, flags, image):
    has_labels = "--task" in flags
    show("audit", "train.csv", *flags, *image, *([] if has_labels else ["--drop", "label"]))
    assert ("Labels that may be wrong" in browser.each("h2")) == has_labels
    assert "Outliers" in browser.each("h2")


@pytest.fixture
def digits():
    return Path(__file__).parents[2] / "examples" / "digits.csv"


def test_shrink_shows_each_size_and_marks_the_saved_one(browser, show, blobs):
    result = show("shrink", "train.csv", "-k", 3, "--max-loss", 100, "-o", "small.kith")
    assert len(result["sizes"]) == len(browser.each("circle")) > 1
    assert [(row[2], row[-1]) for row in cells(browser, "tbody tr")] == [
        (f"{size['score']:.2%}", size["flags"]) for size in [result["full"], *result["sizes"]]
    ]
    assert cells(browser, "tr.marked")[0][-1] == result["shrunken"]["flags"]
    assert len(browser.each("circle.saved")) == 1


@pytest.mark.parametrize("size", [("--dims", 16), ("--rows", 50), ("--method", "condense")])
def test_a_shrunken_model_has_pictures_unless_it_is_projected(kith, browser, show, digits, size):
    show("shrink", digits, "-k", 1, *size, "-o", "small.kith")
    has_pixels = "--dims" not in size
    image = ("--image", "8x8") if has_pixels else ()
    for command in [("eval", digits, "-k", 9), ("explain", digits, "--row", 1), ("audit",)]:
        show(command[0], "small.kith", *command[1:], *image)
        assert bool(browser.each(".strip img")) == has_pixels
    if not has_pixels:
        flags = ("--image", "4x4", "--report", "page.html")
        assert "fewer dimensions" in kith.error("audit", "small.kith", *flags, code=2)
