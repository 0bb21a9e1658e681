"""Keeps each index on its worker of a `distributed` cluster.

Left alone, the scheduler copies an index to an idle worker if that looks quicker than waiting. It
cannot know that a copy is built anew, and then holds its memory for good. Annotations would say
so, but Dask's optimisation of arrays drops them, so a plugin restricts the tasks instead.
"""

from typing import Any, TypeAlias

from distributed import Scheduler, SchedulerPlugin

from ._partition import INDEX_PREFIX

TaskState: TypeAlias = Any

# No task of ours has more, and others' tasks may have very many to look through.
_MAX_INPUTS = 2


def _is_index(task: TaskState) -> bool:
    return isinstance(task.key, str) and task.key.startswith(INDEX_PREFIX)


def _anchor(task: TaskState) -> TaskState | None:
    """Give the input that must not move: the rows to be indexed, or an index."""
    if len(task.dependencies) > _MAX_INPUTS:
        return None
    if _is_index(task):
        return max(task.dependencies, key=lambda each: each.nbytes, default=None)
    return next(filter(_is_index, task.dependencies), None)


class KeepIndexesInPlace(SchedulerPlugin):  # type: ignore[misc]
    name = "kithnn-keep-indexes-in-place"
    idempotent = True

    async def start(self, scheduler: Scheduler) -> None:
        self._scheduler = scheduler

    def transition(self, key: object, start: str, finish: str, *_: object, **__: object) -> None:
        task = self._scheduler.tasks.get(key)
        if task is None:
            return
        if finish == "waiting":
            self._send_to_anchor(task)
        elif finish == "memory":
            for dependent in task.dependents:
                if dependent.state == "waiting":
                    self._send_to_anchor(dependent)
        elif finish == "processing" and _anchor(task):
            task.loose_restrictions = False  # or an idle worker could steal it

    def _send_to_anchor(self, task: TaskState) -> None:
        if anchor := _anchor(task):
            holders = {worker.address for worker in anchor.who_has or ()}
            self._scheduler.set_restrictions({task.key: holders})
            task.loose_restrictions = True  # so that it never waits for a worker that has gone
