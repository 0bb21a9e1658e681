"""Tables that shuffled folds flatter, and some that only look so, with their right scores."""

import csv
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np


def days(n):
    return (np.datetime64("2021-01-01") + np.arange(n)).astype(str)


def named(rows, **more):
    return {**{f"x{c}": column for c, column in enumerate(rows.T)}, **more}


def coins(random, n):
    return random.choice(["yes", "no"], n)


def copied(change, n=500):
    def make(random):
        rows = random.normal(size=(n, 5)).round(6)
        return named(np.vstack([rows, change(rows, random)]), label=np.tile(coins(random, n), 2))

    return make


def rounded_units(random):
    """Rounding to decimal places wipes out the column of small values."""
    rows = (random.normal(size=(500, 5)) * [0.002, 1, 5, 20, 3]).round(6)
    return named(np.vstack([rows, rows.round(2)]), label=np.tile(coins(random, 500), 2))


def doubled_flags(random):
    rows = random.integers(0, 2, (400, 20))
    return named(np.tile(rows, (2, 1)), label=np.tile(coins(random, 400), 2))


def oversampled(random):
    rows = np.repeat(np.arange(420), [1] * 400 + [20] * 20)
    label = np.where(rows < 400, "no", "yes")
    return named(random.normal(size=(420, 4)).round(4)[rows], label=label)


def few_rows(random):
    rows = random.integers(0, 2, (600, 5))
    return named(rows, label=np.where(rows.sum(axis=1) % 2, "odd", "even"))


def panel(name, spell, n_customers=150, n_each=8):
    def make(random):
        who = np.repeat(np.arange(n_customers), n_each)
        rows = random.normal(size=(n_customers, 4))[who] + random.normal(0, 0.1, (len(who), 4))
        label = coins(random, n_customers)[who]
        return {name: [spell(each) for each in who], **named(rows.round(3), label=label)}

    return make


def beside(name, ids):
    """A panel in which another id repeats too."""

    def make(random):
        return {name: ids(random), **panel("customer_id", int)(random)}

    return make


def orders(random):
    return {"order_id": np.arange(1200) // 2, **panel("customer", "C{}".format)(random)}


def rounded_integers(random):
    rows = random.integers([20000, 500, 18], [90000, 4000, 80], (500, 3))
    rounded = (rows / [100, 10, 1]).round().astype(int) * [100, 10, 1]
    return named(np.vstack([rows, rounded]), label=np.tile(coins(random, 500), 2))


def periods(spell):
    def make(random):
        x, z, target = random.normal(size=(3, 400)).cumsum(axis=1).round(3)
        return {"when": [spell(i) for i in range(400)], "x": x, "z": z, "target": target}

    return make


def idle_towns(random):
    x = random.normal(size=600).round(4)
    label = np.where(x + random.normal(0, 0.2, 600) > 0, "yes", "no")
    return {"town": [f"T{each}" for each in random.integers(0, 40, 600)], "x": x, "label": label}


def ages(random):
    age, x = random.integers(18, 80, 600), random.normal(size=600).round(4)
    return {"age": age, "x": x, "label": np.where(age + random.normal(0, 2, 600) > 50, "a", "b")}


def walk(order):
    def make(random):
        x, steps = random.normal(size=(2, 1000)).round(3)
        columns = {"date": days(1000), "x": x, "target": steps.cumsum().round(3)}
        rows = order(random)
        return {name: column[rows] for name, column in columns.items()}

    return make


def counted_walk(name, start, step):
    def make(random):
        x, steps = random.normal(size=(2, 1000)).round(3)
        return {name: start + step * np.arange(1000), "x": x, "target": steps.cumsum().round(3)}

    return make


def calendar_walk(random):
    x, steps = random.normal(size=(2, 700)).round(3)
    year, month, day = np.array([date.split("-") for date in days(700)], int).T
    return {"Year": year, "Month": month, "Day": day, "x": x, "target": steps.cumsum().round(3)}


def sensor(_):
    """Made-up readings with a drift: 900 days to learn from, and the 300 that follow."""
    with open(Path(__file__).with_name("data") / "sensor.csv", newline="") as file:
        dates, *numbers = zip(*csv.reader(file), strict=True)
    return {dates[0]: np.array(dates[1:]), **{c[0]: np.array(c[1:], float) for c in numbers}}


def birth_date(random):
    x = random.normal(size=600).round(3)
    return {"born": days(600), "x": x, "target": (np.arange(600) / 100 + 20 * x / 9).round(3)}


def idle_date(order):
    def make(random):
        x, z, noise = random.normal(size=(3, 600)).round(3)
        return {"date": order(days(600), random), "x": x, "z": z, "target": x + z + noise / 4}

    return make


class Case(NamedTuple):
    make: Callable
    kind: str
    column: str | None
    low: float
    high: float
    shuffled: float = 0  # at least


CHANCE, POOR = (0.38, 0.62), (-np.inf, 0.3)
CASES = {
    "doubled": Case(copied(lambda rows, _: rows), "grouped", None, *CHANCE),
    "rounded": Case(copied(lambda rows, _: rows.round(3)), "grouped", None, *CHANCE),
    "coarse": Case(copied(lambda rows, _: rows.round(1)), "grouped", None, *CHANCE),
    "many_rounded": Case(copied(lambda rows, _: rows.round(2), 2500), "grouped", None, *CHANCE),
    "rounded_units": Case(rounded_units, "grouped", None, *CHANCE),
    "rounded_integers": Case(rounded_integers, "grouped", None, *CHANCE),
    "jittered": Case(
        copied(lambda rows, random: random.normal(rows, 1e-3)), "grouped", None, *CHANCE
    ),
    "doubled_flags": Case(doubled_flags, "grouped", None, *CHANCE),
    "oversampled": Case(oversampled, "grouped", None, 0, 0.7),
    "few_rows": Case(few_rows, "shuffled", None, 0.95, 1),
    "panel": Case(panel("customer", "C{}".format), "grouped", "customer", *CHANCE, 0.9),
    "panel_id": Case(panel("customer_id", "C{}".format), "grouped", "customer_id", *CHANCE, 0.9),
    "panel_number": Case(panel("customer", int), "grouped", "customer", *CHANCE, 0.9),
    "panel_names": Case(panel("who", "Person {} X".format, 700, 2), "grouped", "who", *CHANCE, 0.7),
    "orders": Case(orders, "grouped", "customer", *CHANCE, 0.9),
    "orders_id": Case(
        beside("order_id", lambda _: np.arange(1200) // 2), "grouped", "customer_id", *CHANCE, 0.9
    ),
    "regions_id": Case(
        beside("region_id", lambda r: r.integers(0, 60, 1200)), "grouped", "customer_id", *CHANCE
    ),
    "few_patients": Case(panel("patient", "P{}".format, 14, 40), "grouped", "patient", 0, 0.8, 0.9),
    "idle_towns": Case(idle_towns, "shuffled", None, 0.85, 1),
    "ages": Case(ages, "shuffled", None, 0.9, 1),
    "walk": Case(walk(lambda _: slice(None)), "forward", "date", *POOR),
    "walk_back": Case(walk(lambda _: slice(None, None, -1)), "forward", "date", *POOR),
    "walk_unsorted": Case(walk(lambda r: r.permutation(1000)), "forward", "date", *POOR, 0.9),
    "walk_seconds": Case(counted_walk("time_s", 0, 0.5), "forward", "time_s", *POOR),
    "walk_epoch": Case(counted_walk("event_ts", 1.6e9, 60.5), "forward", "event_ts", *POOR),
    "quarters": Case(periods(lambda i: f"{1920 + i // 4}Q{i % 4 + 1}"), "forward", "when", *POOR),
    "weeks": Case(
        periods(lambda i: f"{2010 + i // 52}-W{i % 52 + 1:02}"), "forward", "when", *POOR
    ),
    "walk_calendar": Case(calendar_walk, "forward", "row order", *POOR),
    "durations": Case(counted_walk("cook_time", 1, 0.5), "shuffled", None, -np.inf, 1),
    "sensor": Case(sensor, "forward", "date", 0.5, 1),
    "birth_date": Case(birth_date, "forward", "born", 0.3, 1),
    "idle_date": Case(idle_date(lambda dates, _: dates), "forward", "date", 0.85, 1),
    "idle_unsorted": Case(idle_date(lambda d, r: r.permutation(d)), "shuffled", None, 0.85, 1),
}


# The others are scored with this k, to save time.
K, TUNED = 7, ("doubled", "rounded", "panel", "panel_id", "walk", "sensor")


def columns_of(name):
    return CASES[name].make(np.random.default_rng(0))
