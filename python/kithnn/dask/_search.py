"""Fitting partitions, and the graph that takes blocks of queries to them."""

import copy
import functools
import math
import uuid
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Any, ClassVar, NamedTuple, Self

import dask
import dask.array as da
import numpy as np
from dask.base import get_scheduler
from dask.highlevelgraph import HighLevelGraph
from dask.task_spec import Task, TaskRef
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted, validate_data

from .. import _unsupervised
from .._arrays import Array, Data
from .._common.changes import all_or_nothing
from .._common.docs import shared_docs
from .._common.memory import is_read_only_map
from .._common.warnings import warn_of_exact_search
from .._drop_in.base import NeighborsBase, check_k
from .._drop_in.queries import Seed
from .._metrics import effective_metric, foreign_metric_error, native_space
from ._blocks import Blocks, Delayed, LazyArray, blocks_of, targets_beside
from ._partition import INDEX_PREFIX, Partition, Summary, TopK, check_queries, merge

# The answers that one task merges: more make fewer tasks, and hold more memory at once.
FAN_IN = 16


def _unique_name(step: str) -> str:
    return f"kithnn-{step}-{uuid.uuid4().hex}"


def _persist(indexes: list[Delayed]) -> Sequence[Delayed]:
    client: Any = getattr(get_scheduler(), "__self__", None)
    if not hasattr(client, "register_plugin"):
        return list(dask.persist(*indexes))
    from ._placement import KeepIndexesInPlace  # the local scheduler needs no `distributed`

    client.register_plugin(KeepIndexesInPlace())
    # dask.persist would gather the indexes, if this client is not the default one.
    return list(client.persist(indexes))


def _finish_block(finish: Callable[[TopK], Array], empty: Array, nearest: TopK | None) -> Array:
    return empty if nearest is None else finish(nearest)


def _rows_of(nearest: TopK) -> Array:
    return nearest.rows


def _distances_of(nearest: TopK) -> Array:
    return nearest.distances


class Search(NamedTuple):
    """A graph in which `results` are each block of queries' neighbours."""

    graph: HighLevelGraph
    name: str
    results: list[TaskRef]
    lengths: tuple[float, ...]

    def array(self, finish: Callable[[TopK], Array], empty: Array) -> LazyArray:
        """Give an array that `finish` makes block by block, and that without rows is `empty`."""
        name, zeros = _unique_name("finish"), (0,) * (empty.ndim - 1)
        tasks = [
            Task((name, i, *zeros), _finish_block, finish, empty, nearest)
            for i, nearest in enumerate(self.results)
        ]
        graph = HighLevelGraph(
            {**self.graph.layers, name: {task.key: task for task in tasks}},
            {**self.graph.dependencies, name: {self.name}},
        )
        return da.Array(graph, name, (self.lengths, *zip(empty.shape[1:])), meta=empty)


class PartitionedBase(BaseEstimator):  # type: ignore[misc]
    _local_class: ClassVar[type[NeighborsBase]]

    def __init__(
        self,
        n_neighbors: int,
        algorithm: str,
        metric: str,
        p: float | None,
        metric_params: dict[str, Any] | None,
        n_jobs: int | None,
        copy: bool,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.algorithm = algorithm
        self.metric = metric
        self.p = p
        self.metric_params = metric_params
        self.n_jobs = n_jobs
        self.copy = copy

    def _check_columns(self, blocks: Blocks, reset: bool) -> None:
        if blocks.header.ndim != 2:
            raise ValueError("X must have rows and columns, but it has one dimension.")
        header = blocks.header
        # scikit-learn counts an array's columns in its first row.
        sample = header if hasattr(header, "columns") else np.empty((1, header.shape[1]))
        validate_data(self, sample, reset=reset, skip_check_array=True)

    def _make_template(self) -> NeighborsBase:
        """Check the parameters, and give the estimator that each partition is fitted with."""
        template = self._local_class(**self.get_params(deep=False))
        template._check_parameters()
        metric, params = effective_metric(self.metric, self.p, self.metric_params)
        if native_space(metric, params, self.n_features_in_) is None:
            raise foreign_metric_error("On Dask", self.metric)
        self.effective_metric_, self.effective_metric_params_ = metric, params
        # Dask already runs a task on each of a worker's threads.
        template.n_jobs = 1 if self.n_jobs is None else self.n_jobs
        if hasattr(template, "class_weight"):  # which applies to the whole
            template.class_weight = None
        return template

    def _keep_targets(self, summaries: list[Summary]) -> None:
        """Learn what predictions need from the partitions that have rows."""

    @all_or_nothing
    def _fit(self, X: Data, y: Data) -> None:
        blocks = blocks_of(X)
        self._check_columns(blocks, reset=True)
        template = self._make_template()
        targets = [None] * len(blocks.parts) if y is None else targets_beside(blocks, y)
        build = dask.delayed(functools.partial(Partition, template))
        partitions = _persist(
            [
                build(block, beside, i, dask_key_name=INDEX_PREFIX + uuid.uuid4().hex)
                for i, (block, beside) in enumerate(zip(blocks.parts, targets, strict=True))
            ]
        )
        summaries = dask.compute(*map(dask.delayed(Partition.summarise), partitions))
        kept = [i for i, summary in enumerate(summaries) if summary.n_rows]
        if not kept:
            raise ValueError("X has no rows.")
        self._partitions: list[Delayed] = [partitions[i] for i in kept]
        self._lengths = tuple(summaries[i].n_rows for i in kept)
        self._keep_targets([summaries[i] for i in kept])
        self.n_samples_fit_: int = sum(self._lengths)
        self.recall_: float = min(summary.recall for summary in summaries)
        reasons = [summaries[i].why_exact for i in kept]
        if all(reasons):
            warn_of_exact_search(self.algorithm, f"in each partition, {reasons[0]}")

    def _query_blocks(self, X: Data) -> tuple[Sequence[Delayed], tuple[float, ...]]:
        if X is None:
            return list(map(dask.delayed(Partition.rows), self._partitions)), self._lengths
        # The search is lazy, and by then the caller may have filled X with the next batch.
        can_change = not (dask.is_dask_collection(X) or is_read_only_map(X))
        blocks = blocks_of(copy.deepcopy(X) if can_change else X)
        self._check_columns(blocks, reset=False)
        check = dask.delayed(check_queries)
        return [check(block, i) for i, block in enumerate(blocks.parts)], blocks.lengths

    def _check_k(self, k: int | None, X: Data) -> int:
        check_is_fitted(self)
        n_queries = X.shape[0] if isinstance(X, np.ndarray | da.Array) else math.nan
        k = self.n_neighbors if k is None else k
        return check_k(k, self.n_samples_fit_, n_queries, are_own_rows=X is None)

    def _search(self, X: Data, k: int, wants_targets: bool) -> Search:
        blocks, lengths = self._query_blocks(X)
        search_name, merge_name = _unique_name("search"), _unique_name("merge")
        tasks: dict[Any, Task] = {}

        def add(name: str, *call: object) -> TaskRef:
            key = name, len(tasks)
            tasks[key] = Task(key, *call)
            return TaskRef(key)

        results, first_rows = [], [0, *accumulate(self._lengths)]
        for b, block in enumerate(blocks):
            answers = [
                add(
                    search_name,
                    Partition.search,
                    *(TaskRef(partition.key), TaskRef(block.key)),
                    *(k, first_rows[i], X is None and i == b, wants_targets),
                )
                for i, partition in enumerate(self._partitions)
            ]
            while len(answers) > 1:
                groups = (answers[i : i + FAN_IN] for i in range(0, len(answers), FAN_IN))
                answers = [add(merge_name, merge, k, *group) for group in groups]
            results += answers
        graph = HighLevelGraph.from_collections(search_name, tasks, [*self._partitions, *blocks])
        return Search(graph, search_name, results, lengths)

    def kneighbors(
        self, X: Data = None, n_neighbors: int | None = None, return_distance: bool = True
    ) -> tuple[LazyArray, LazyArray] | LazyArray:
        """Find each query's nearest rows, ordered by distance and then by row number.

        Parameters
        ----------
        X : Dask array or data frame of shape (n_queries, n_features), default=None
            The queries. None searches for each fitted row among the others.
        n_neighbors : int, default=None
            How many to find, if not the estimator's own number.
        return_distance : bool, default=True
            Whether to return the distances too. Compute both in one call, or Dask searches twice.

        Returns
        -------
        distances : lazy Dask array of shape (n_queries, n_neighbors)
            Only if `return_distance` is true.
        rows : lazy Dask array of shape (n_queries, n_neighbors)
            The neighbours' places in the whole of the fitted X, from 0.
        """
        k = self._check_k(n_neighbors, X)
        search = self._search(X, k, wants_targets=False)
        rows = search.array(_rows_of, np.empty((0, k), np.int64))
        return (search.array(_distances_of, np.empty((0, k))), rows) if return_distance else rows


@shared_docs
class NearestNeighbors(PartitionedBase):
    """Neighbour search in rows that stay on their workers.

    Parameters
    ----------
    $n_neighbors
    $partitioned
    $approximate

    Attributes
    ----------
    $attributes
    $recall
    """

    _local_class = _unsupervised.NearestNeighbors

    def __init__(
        self,
        *,
        n_neighbors: int = 5,
        algorithm: str = "auto",
        metric: str = "minkowski",
        p: float | None = 2,
        metric_params: dict[str, Any] | None = None,
        n_jobs: int | None = None,
        copy: bool = True,
        recall: float = 0.95,
        random_state: Seed = 0,
    ) -> None:
        super().__init__(n_neighbors, algorithm, metric, p, metric_params, n_jobs, copy)
        self.recall, self.random_state = recall, random_state

    def fit(self, X: Data, y: Data = None) -> Self:
        """Index each partition of X on the worker that holds it, and wait until all are done.

        Parameters
        ----------
        X : Dask array or data frame of shape (n_samples, n_features)
            The rows.
        y : None
            Ignored.

        Returns
        -------
        self : object
            The estimator.
        """
        self._fit(X, None)
        return self
