"""Opening what release 0.1 pickled.

A pickle names its classes by their modules, and holds their attributes. So these must stay where
they are, and go on taking the state that they had: the public estimators, `_arrays.Growing`,
`_labels.Labels`, `_metrics.Space`, `_pairwise.PairwiseSearcher`, `_searcher.NativeSearcher` and
`_threads.Guard`. Those that were renamed since are listed here.

Later pickles also name `_numbering._from_steps`.
"""

from . import _searcher

_RENAMED = {(_searcher, "Recipe"): _searcher.IndexOptions}


def admit_old_names() -> None:
    for (module, name), successor in _RENAMED.items():
        setattr(module, name, successor)
