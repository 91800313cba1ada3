"""Concurrent writes share one transaction, and so one wait for the disk."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Generic, TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")


class GroupCommit(Generic[Job, Result]):
    """`commit` takes all the jobs that arrived during the last one, and gives a result for each."""

    def __init__(self, commit: Callable[[list[Job]], Sequence[Result]]) -> None:
        self._commit = commit
        self._thread = ThreadPoolExecutor(1, "group-commit")
        self._waiting: list[tuple[Job, asyncio.Future[Result]]] = []
        self._worker: asyncio.Task[None] | None = None

    async def submit(self, job: Job) -> Result:
        """Returns only once the job is committed, or raises what stopped the commit."""
        outcome: asyncio.Future[Result] = asyncio.get_running_loop().create_future()
        self._waiting.append((job, outcome))
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._work())
        return await asyncio.shield(outcome)

    async def _work(self) -> None:
        loop = asyncio.get_running_loop()
        while self._waiting:
            batch, self._waiting = self._waiting, []
            jobs = [job for job, _ in batch]
            try:
                results = await loop.run_in_executor(self._thread, self._commit, jobs)
            except Exception as error:
                # Those who came meanwhile would only wait as long again for the same failure.
                batch, self._waiting = batch + self._waiting, []
                for _, outcome in batch:
                    outcome.set_exception(error)
            else:
                for (_, outcome), result in zip(batch, results, strict=True):
                    outcome.set_result(result)
