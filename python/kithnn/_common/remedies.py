"""What to do about each of the library's errors and diagnostics, in terms of parameters."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from .warnings import warn

# By kith_setting. Those that only files have are left out.
PARAMETER_NAMES = {
    "k": "n_neighbors",
    "radius": "radius",
    "outside": "outside",
    "metric": "metric",
    "p": "p",
    "scale": "scale",
    "weighting": "weights",
    "ties": "ties",
    "balanced": "balanced",
    "positive": "positive",
    "threshold": "threshold",
    "reject": "reject",
    "algorithm": "algorithm",
    "recall": "recall",
    "seed": "random_state",
    "label": "y",
    "labels": "y",
    "test_labels": "y",
    "id": "id",
    "group": "group",
    "time": "time",
    "plain_folds": "plain_folds",
    "drop": "drop",
    "categorical": "categorical",
    "text": "text",
    "spellings": "spellings",
    "sentinels": "keep_sentinels",
    "decimal": "decimal",
    "date_format": "date_format",
    "missing": "missing",
    "folds": "folds",
    "holdout": "holdout",
    "level": "level",
    "dims": "dims",
    "projection": "projection",
    "pruning": "method",
    "rows": "rows",
    "memory": "memory",
    "same": "same",
    "before": "before",
    "show": "show",
}

_DROP = "leave the column out with drop="
_DECIMAL = "decimal='.' or decimal=','"
_PRUNE = "method='edit' or 'condense'"

# By kith_code. Each follows the library's message as it is; {} stands for the cause's suggestion.
REMEDIES = {
    # Searching.
    "ROW_OVERFLOWS": f": correct it, or {_DROP}",
    "QUERY_OVERFLOWS": f": correct it, or {_DROP}",
    # Reading tables.
    "BAD_CELL": ", or name it in missing=",
    "WORD_AMONG_NUMBERS": f", name it in missing=, or {_DROP}",
    "TEXT_FOR_NUMBERS": ", so make it y or the id=, or leave it out with drop=",
    "MISSING_NUMBER": f": fill it in, remove the row, or {_DROP}",
    "AMBIGUOUS_NUMBER": f": give the decimal mark, with {_DECIMAL}",
    "MARKS_DIFFER_IN_COLUMN": ", which decimal= can name",
    "MARKS_DIFFER_IN_TABLE": ": give decimal=',' if it is a number, or decimal='.' if it is text",
    "NUMBERS_MISREAD": f": give the decimal mark, with {_DECIMAL}",
    "DATES_MISREAD": ": give their date_format=",
    "AMBIGUOUS_DATE": ": give date_format= one of {}",
    # Only files meet these, and Python reads no table from a file.
    "STRAY_QUOTE": "",
    "NOT_UTF8": "",
    "UTF16": "",
    "NUL_BYTES": "",
    "WRONG_ENCODING": "",
    "AMBIGUOUS_FORMAT": "",
    "ONLY_HEADER": "",
    "ODD_FIRST_LINE": "",
    "AMBIGUOUS_HEADER": "",
    "AMBIGUOUS_QUERY_HEADER": "",
    "SECOND_HEADER": "",
    # Roles, matching and encoding.
    "LABELS_GIVEN_TWICE": ": give y as the targets or as their column's name",
    "NO_LABELS": ": give them as y",
    "NO_TEST_LABELS": ": give them as y",
    "NO_ADDED_LABELS": ": give them as y",
    "AMBIGUOUS_LABEL": "; name it, as in y={!r}",
    "AMBIGUOUS_TASK": "; use TableClassifier or TableRegressor",
    "WORD_IN_FEATURE": (
        "; correct it, give it to missing=, or name the column in categorical= or drop="
    ),
    "WORD_IN_LABEL": "; correct it, give it to missing=, or use TableClassifier",
    "FORMATTED_FEATURE": (
        "; convert them to numbers, give decimal=',' for decimal commas, or name the column in "
        "categorical= or drop="
    ),
    "FORMATTED_LABEL": (
        "; convert them to numbers, give decimal=',' for decimal commas, or use TableClassifier"
    ),
    "MIXED_UNITS": "; convert them to one unit, or name the column in categorical= or drop=",
    "ROUNDED_INTEGER": ": subtract an offset, or name the column in id=, categorical= or drop=",
    "SENTINELS": " (keep_sentinels=True)",
    "SPELLINGS_APART": " (spellings='merge')",
    "EXTRA_COORDINATES": "; leave the others out with drop=",
    "LACKS_FEATURES": "; to do without them, fit with drop=",
    "LABEL_CHOSEN": " (y)",
    "LABEL_SET_ASIDE": "",
    "IDS_CHOSEN": " (id=COLUMN, or id='none')",
    "CATEGORIES_CHOSEN": " (drop=)",
    "SHARED_IDS": " (group=COLUMN, or id='none')",
    "TIME_CHOSEN": " (time=, or time='none')",
    "EMPTY_COLUMNS": "",
    "FREE_TEXT": " (text=, categorical=)",
    "TEXT_CHOSEN": " (text=)",
    "LEAK": " (drop=)",
    "MATCHED_BY_POSITION": "",
    "IMPUTED": " (drop=)",
    "NO_NUMBERS": "",
    "RESPELLED": " (spellings='exact')",
    "UNKNOWN_CATEGORY": "",
    "UNKNOWN_CLASS": "",
    # Fitting, predicting and updating.
    "K_ABOVE_ROWS": " (n_neighbors=)",
    "POWER_OVERFLOWS": f": give another p=, correct it, or {_DROP}",
    "TOO_NARROW_TO_SCALE": f": give scale='none', or {_DROP}",
    "RELEVANCE_WITHOUT_LABELS": ": fit a TableClassifier or a TableRegressor, and search that",
    "COSINE_OF_CATEGORY": f"; {_DROP}, or choose another metric=",
    "OUT_OF_RANGE": "",
    "NO_ROW_IN_RADIUS": "; widen it, or give outside='nearest' or outside='empty'",
    "FEWER_ROWS_THAN_K": ": first fit with a lower n_neighbors=",
    "NO_MODEL_FILE": ": the save() of a table estimator or an Index makes one",
    "THRESHOLD_WITHOUT_CLASS": ": name it as positive",
    # Validating and calibrating.
    "PRUNED_ROWS": ": give evaluate() a test set as X and y",
    "NO_BETTER": "",
    "BALANCED_NO_BETTER": ": judge balanced=True by the balanced accuracy",
    "NEVER_PREDICTED": ": balanced=True gives rare classes more weight",
    # Explaining, auditing and shrinking.
    "HOLDS_POINTS_ALREADY": f", or give {_PRUNE}",
    "METRIC_WITHOUT_POINTS": f": fit with metric='euclidean' or 'cosine', or give {_PRUNE}",
    "CENTRES_OF_SPARSE_ROWS": f": give dims= too, or {_PRUNE}",
    "PRUNING_WITHOUT_CLASSES": ": only dims= can shrink it",
    "PRUNED_BELOW_K": ": fit with a lower n_neighbors=, or with None",
    "NO_VALIDATION_ROWS": ": give one, as with dims= or method=",
    "NO_SIZES_TO_TRY": ": give one, as with dims=",
}


class Cause(NamedTuple):
    """See kith_cause."""

    code: str | None
    row: int
    column: int
    setting: str | None
    suggestion: str

    def remedy(self) -> str:
        if self.code in REMEDIES:
            return REMEDIES[self.code].format(self.suggestion)
        if (name := PARAMETER_NAMES.get(self.setting or "")) is None:
            return ""
        if not self.suggestion:
            return " (y)" if name == "y" else f" ({name}=)"
        is_number = self.suggestion.replace(".", "", 1).isdigit()
        return f"; give {name}={self.suggestion if is_number else repr(self.suggestion)}"


@contextmanager
def diagnosed(notes: list[str] | None = None) -> Iterator[list[Any]]:
    """Give the list that the extension's calls put their diagnostics in.

    Errors get their remedies. Warnings are issued at the end, and choices are added to `notes`.
    """
    diagnostics: list[tuple[bool, str, tuple[Any, ...]]] = []
    try:
        yield diagnostics
    except ValueError as error:
        if fields := error.__dict__.pop("cause", None):
            cause = Cause(*fields)
            error.args = (f"{error}{cause.remedy()}",)
            if cause.row or cause.column:
                error.add_note("Rows and columns count from 1 here.")
        raise
    for is_warning, message, fields in dict.fromkeys(diagnostics):
        text = message + Cause(*fields).remedy()
        if is_warning:
            warn(text)
        elif notes is not None:
            notes.append(text)
