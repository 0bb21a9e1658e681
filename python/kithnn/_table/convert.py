"""From the extension's plain answers to results in the user's terms."""

from typing import Any

import numpy as np

from .._arrays import Array, Lists
from .._common.filters import pad_lists
from .classes import parse_cells, parse_dates
from .columns import object_array
from .model import ROLES, Input, TableModel
from .parameters import from_library
from .results import Audit, Choices, Costs, Evaluation, Neighbors, Records, TableExplanation, stack

_NO_ROWS = np.empty(0, np.int64)


def _field(items: list[Any], place: int | str, dtype: type) -> Array:
    return np.array([item[place] for item in items], dtype)


def _records(items: list[dict[str, Any]]) -> dict[str, Array]:
    return {name: np.array([item[name] for item in items]) for name in items[0]}


def choices(model: TableModel) -> Choices:
    table, roles = model.native.describe_table(), model.roles
    held = [model.native.column(c, _NO_ROWS) for c in range(model.info["n_columns"])]
    # A model of points holds other columns than the table's, and they have no weights.
    is_as_given = len(held) == len(roles) and not model.info["holds_points"]
    columns = {
        "column": object_array(table["names"]) if table["names"] else np.arange(len(roles)),
        "role": object_array(ROLES)[roles],
        "weight": _field(held, 2, float) if is_as_given else np.full(len(roles), np.nan),
    }
    params = from_library(model.info["applied"], model.task)
    records = Records(columns, model.backend)
    return Choices(params, records, list(model.notes), dict(model.tuning_scores))


def neighbors(
    model: TableModel,
    query_ids: Array,
    answer: tuple[bytearray | None, bytearray, bytearray],
    k: int,
    show: object,
) -> Neighbors:
    starts = answer[0]
    rows, distances = np.frombuffer(answer[1], np.int64), np.frombuffer(answer[2])
    offsets = np.frombuffer(starts, np.int64) if starts else np.arange(0, len(rows) + 1, k)
    lengths = np.diff(offsets)
    columns = {
        "query": np.repeat(query_ids, lengths),
        "rank": np.arange(1, len(rows) + 1) - np.repeat(offsets[:-1], lengths),
        **model.records_of(rows, distance=distances),
    }
    records, ids = Records(columns, model.backend).beside(model.cells_of(rows, show)), columns["id"]
    if not k:
        lists = Lists(offsets, rows, distances)
        return Neighbors.of((lists.split(distances), lists.split(ids)), records)
    ids = ids if len(ids) == k * len(lengths) else object_array(list(ids))
    return Neighbors.of(pad_lists(starts, len(lengths), k, distances, ids, None), records)


def _contributions(
    model: TableModel, fields: dict[str, Any], cells: dict[int, tuple[Any, Any]]
) -> Records:
    rows = [(*cells[column], amount) for column, amount in fields["contributions"]]
    if len(rows) < len(cells):
        rows.append((None, None, fields["other_contribution"]))
    names, values, amounts = map(list, zip(*rows, strict=True))
    columns = {"column": object_array(names), "value": object_array(values)}
    return Records(columns | {"contribution": np.array(amounts)}, model.backend)


def curves(model: TableModel, columns: list[dict[str, Any]]) -> Records:
    parts = []
    for column in columns:
        points = column["effects"]
        texts, numbers = [point[0] or None for point in points], _field(points, 1, float)
        values = list(parse_cells(texts, column["is_text"]) if np.isnan(numbers).any() else numbers)
        if column["is_date"] and (dates := parse_dates(texts)) is not None:
            values = list(dates)
        if not np.isnan(column["missing_effect"]):
            values.append(None)
            points = [*points, (None, np.nan, np.nan, column["missing_effect"])]
        name = column["column"] if column["name"] is None else column["name"]
        fields = {"column": object_array([name] * len(points)), "value": object_array(values)}
        if model.task == "classify":
            label = None if column["class"] < 0 else model.classes.tolist()[column["class"]]
            fields["class"] = object_array([label] * len(points))
        fields |= {"effect": _field(points, 3, float), "place": _field(points, 2, float)}
        parts.append(Records(fields, None))
    return stack(parts, model.backend)


def explanation(
    model: TableModel, query_id: object, fields: dict[str, Any], page: bytes
) -> TableExplanation:
    voters, columns = fields["neighbours"], fields["columns"]
    order = sorted(range(len(columns)), key=lambda c: columns[c][0])  # as in the table
    names = []
    values = np.empty((1 + len(voters), len(order)), object)
    shares = np.empty((len(voters), len(order)))
    for j, c in enumerate(order):
        place, name, is_text, query = columns[c]
        texts, column_shares = zip(query, *(voter[3][c] for voter in voters), strict=True)
        values[:, j], shares[:, j] = model.parse_column(name, texts, is_text), column_shares[1:]
        names.append(place if name is None else name)

    labels, rows = model.classes.tolist(), _field(voters, 0, np.int64)
    value, probability, baseline = (
        None if np.isnan(fields[name]) else fields[name]
        for name in ("value", "probability", "baseline")
    )
    cells = {columns[c][0]: (names[j], values[0, j]) for j, c in enumerate(order)}
    return TableExplanation(
        prediction=labels[fields["class"]] if fields["class"] >= 0 else value,
        votes={labels[code]: share for code, share in fields["votes"]},
        is_tied=fields["is_tied"],
        rows=model.ids[rows],
        targets=model.targets_of(rows),
        distances=_field(voters, 1, float),
        vote_shares=_field(voters, 2, float),
        columns=object_array(names),
        query=values[0],
        values=values[1:],
        column_shares=shares,
        id=query_id,
        n_effective=fields["n_effective"],
        probability=probability,
        baseline=baseline,
        contributions=None if baseline is None else _contributions(model, fields, cells),
        _backend=model.backend,
        _page=page.decode(),
    )


def audit(model: TableModel, fields: dict[str, Any], page: bytes) -> Audit:
    labels, outliers, groups = fields["labels"], fields["outliers"], fields["groups"]
    sizes = [len(rows) for _, rows in groups]
    suggested = _field(labels, 3, float)
    if model.task == "classify":
        suggested = model.spellings.restore([finding[2] for finding in labels])
    parts = {
        "label": (labels, {"suggested": suggested, "score": _field(labels, 1, float)}),
        "outlier": (
            outliers,
            {"score": _field(outliers, 1, float), "mean_distance": _field(outliers, 4, float)},
        ),
        "duplicate": (
            [(row,) for _, rows in groups for row in rows],
            {
                "group": np.repeat(np.arange(len(groups)), sizes),
                "is_conflicting": np.repeat(_field(groups, 0, bool), sizes),
            },
        ),
    }
    lists, tagged, listed = [], [], []
    for issue, (findings, columns) in parts.items():
        rows = _field(findings, 0, np.int64)
        records = model.records_of(rows, **columns)
        lists.append(records.beside(model.values_of(rows)))
        tagged.append(Records({"issue": np.full(len(rows), issue, object), **records}, None))
        listed.append(rows)
    everything = stack(tagged, model.backend).beside(model.values_of(np.concatenate(listed)))
    totals, median = fields["totals"], fields["median_distance"]
    return Audit(lists[0], lists[1], lists[2], totals, median, everything, page.decode())


def costs(model: TableModel, fields: dict[str, Any], page: bytes) -> Costs:
    sizes = Records(_records([fields["full"], *fields["sizes"]]), model.backend)
    return Costs(fields["full"], fields["made"], sizes, fields["n_validation"], page.decode())


def evaluation(
    model: TableModel,
    test: Input | None,
    fields: dict[str, Any],
    page: bytes,
    notes: list[str],
) -> Evaluation:
    true, predicted = (np.frombuffer(fields[n], model.target_type) for n in ("true", "predicted"))
    mistakes, spellings = fields["mistakes"], test.spellings if test else model.spellings
    ids = test.ids[_field(mistakes, 0, int)] if test else model.ids_of(_field(mistakes, 1, int))
    classes = confusion = None
    if model.task == "classify":
        labels = spellings.restore(fields["class_names"])
        named = dict(zip(fields["class_names"], labels, strict=True))
        worst = [object_array([named.get(each[place]) for each in mistakes]) for place in (2, 3)]
        by_class = _records(fields["per_class"])
        if not fields["level"]:
            del by_class["coverage"]
        classes = Records({"class": labels, **by_class}, model.backend)
        if fields["confusion"]:
            confusion = np.frombuffer(fields["confusion"], np.intp).reshape(len(labels), -1)
        true = labels[true]
        predicted = (labels if (predicted >= 0).all() else object_array([*labels, None]))[predicted]
    else:
        worst = [parse_cells([each[2] for each in mistakes], False), _field(mistakes, 4, float)]
    has_level, caveats = fields["level"] > 0, fields["caveats"]
    sides = {
        key: {"description": words} | {name: x for name, x in scores.items() if not np.isnan(x)}
        for key, words, scores in caveats["sides"]
    }
    return Evaluation(
        scores=fields["scores"] | (fields["coverage"] if has_level else {}),
        n_train=fields["n_train"],
        n_test=fields["n_test"],
        n_rejected=fields["n_rejected"],
        params=from_library(fields["parameters"], model.task),
        params_by_fold=[from_library(each, model.task) for each in fields["by_fold"]],
        classes=classes,
        confusion=confusion,
        y_true=true,
        y_pred=predicted,
        mistakes=Records({"id": ids, "target": worst[0], "predicted": worst[1]}, model.backend),
        target=caveats["target"],
        split=caveats["split"],
        shuffled=sides.get("shuffled"),
        forward_known=sides.get("forward_known"),
        left_out=dict(caveats["left_out"]),
        warnings=caveats["warnings"],
        notes=notes,
        _backend=model.backend,
        _page=page.decode(),
    )
