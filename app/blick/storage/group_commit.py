"""Concurrent writes share one transaction, and so one wait for the disk."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Generic, TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")


class GroupCommit(Generic[Job, Result]):
    """`commit` takes all the jobs that arrived during the last one, and gives a result for each."""

    def __init__(self, commit: Callable[[list[Job]], Sequence[Result]]) -> None:
        self._commit = commit
        self._waiting: SimpleQueue[tuple[Job, Future[Result]]] = SimpleQueue()
        threading.Thread(target=self._work, name="group-commit", daemon=True).start()

    def submit(self, job: Job) -> Result:
        """Returns only once the job is committed, or raises what stopped the commit."""
        outcome: Future[Result] = Future()
        self._waiting.put((job, outcome))
        return outcome.result()

    def _work(self) -> None:
        while True:
            batch = [self._waiting.get()]
            batch += [self._waiting.get() for _ in range(self._waiting.qsize())]
            try:
                results = self._commit([job for job, _ in batch])
            except Exception as error:
                for _, outcome in batch:
                    outcome.set_exception(error)
            else:
                for (_, outcome), result in zip(batch, results, strict=True):
                    outcome.set_result(result)
