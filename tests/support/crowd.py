"""Many participants at once, who keep a ledger of what the server has acknowledged.

Each response carries a unique `rt_ms`, by which it can be found in an export.
"""

import asyncio
import csv
import secrets
import threading
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count, islice

import aiohttp
import msgspec

from tests.support.servers import response_to

STEPS_APART = 10_000


@dataclass
class Ledger:
    # Both map a response's rt_ms to its value.
    sent: dict = field(default_factory=dict)
    acknowledged: dict = field(default_factory=dict)
    enrolled: int = 0
    finished: int = 0
    save_seconds: list = field(default_factory=list)
    # Replies by status. 0 is no reply.
    statuses: Counter = field(default_factory=Counter)
    numbers: count = field(default_factory=count)

    def so_far(self):
        """A ledger that expects only what has been acknowledged by now."""
        return replace(self, acknowledged=self.acknowledged.copy())

    def faults_in(self, export):
        """How an export differs from the ledger, as counts by kind of fault. Empty if it agrees."""
        rows = exported_responses(export)
        times = Counter(int(row["rt_ms"]) for row in rows)
        owners = {(row["participant"], int(row["rt_ms"]) // STEPS_APART) for row in rows}
        faults = {
            "lost": len(self.acknowledged.keys() - times.keys()),
            "invented": len(times.keys() - self.sent.keys()),
            "doubled": times.total() - len(times),
            "altered": sum(not self._agrees(row) for row in rows),
            "mixed up": len(owners) - len({code for code, _ in owners}),
            "split": len(owners) - len({person for _, person in owners}),
        }
        return {fault: number for fault, number in faults.items() if number}

    def _agrees(self, row):
        mark = int(row["rt_ms"])
        same_rating = "rating" not in row or int(row["rating"]) == self.sent.get(mark)
        return same_rating and int(row["step"]) == mark % STEPS_APART


def rows_of(path):
    with path.open(encoding="utf-8", newline="") as file:
        yield from csv.DictReader(file)


def exported_responses(export):
    choices = (row for row in rows_of(export / "choices.csv") if row["position"] == "1")
    return [*rows_of(export / "steps.csv"), *rows_of(export / "ratings.csv"), *choices]


class Traffic:
    """Works in the background while its block lasts. Whoever finishes is followed by a newcomer.

    Like the real page, each participant repeats a call until it is answered, and never resends
    what was acknowledged. So a response that the server drops afterwards stays lost.
    """

    def __init__(
        self, url, size, study="classic", *, batch=1, people=10**6, pause=0, after=None, tls=True
    ):
        """`after` is earlier traffic, whose ledger this one goes on with."""
        self.url, self.size, self.study, self.tls = url, size, study, tls
        self.batch, self.pause = batch, pause
        self.ledger = after.ledger if after else Ledger()
        self._numbers = islice(self.ledger.numbers, people)
        self._leaving = False
        self._error = None
        self._thread = threading.Thread(target=self._run)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._leaving = True
        self._thread.join()
        if self._error:
            raise self._error

    def wait_until(self, condition, seconds=60):
        deadline = time.monotonic() + seconds
        while not condition(self.ledger):
            assert self._error is None, self._error
            assert time.monotonic() < deadline, f"No progress. Replies: {self.ledger.statuses}"
            time.sleep(0.01)

    def wait_for_saves(self, more):
        goal = len(self.ledger.acknowledged) + more
        self.wait_until(lambda ledger: len(ledger.acknowledged) >= goal)

    def _run(self):
        try:
            asyncio.run(self._gather())
        except Exception as error:
            self._error = error

    async def _gather(self):
        connector = aiohttp.TCPConnector(limit=0, ssl=self.tls)
        timeout = aiohttp.ClientTimeout(total=30)
        async with aiohttp.ClientSession(connector=connector, timeout=timeout) as self._http:
            await asyncio.gather(*(self._seat() for _ in range(self.size)))

    async def _seat(self):
        with suppress(_LeftError):
            for number in self._numbers:
                await self._take_part(number, secrets.token_hex(16))

    async def _take_part(self, number, token):
        ledger = self.ledger
        run = await self._call(f"studies/{self.study}/participants", {"consent": True}, token)
        ledger.enrolled += 1
        for start in range(0, len(run["steps"]), self.batch):
            steps = run["steps"][start : start + self.batch]
            batch = [response_to(step, number * STEPS_APART + step["step"]) for step in steps]
            values = {response["rt_ms"]: response["value"] for response in batch}
            ledger.sent |= values
            began = time.perf_counter()
            reply = await self._call("responses", {"responses": batch}, token)
            ledger.save_seconds.append(time.perf_counter() - began)
            assert reply["saved"] == [step["step"] for step in steps], reply
            ledger.acknowledged |= values
            if self.pause:
                await asyncio.sleep(self.pause)
        assert reply["completion"], "Every step was acknowledged, yet the run is not complete."
        ledger.finished += 1

    async def _call(self, path, content, token):
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        url, body = f"{self.url}/api/{path}", msgspec.json.encode(content)
        while not self._leaving:
            try:
                async with self._http.post(url, data=body, headers=headers) as reply:
                    status, text = reply.status, await reply.read()
            except (aiohttp.ClientError, TimeoutError):
                status = 0
            self.ledger.statuses[status] += 1
            if status == 200:
                return msgspec.json.decode(text)
            assert status in (0, 429, 502, 503, 504), (status, text)
            await asyncio.sleep(0.1)
        raise _LeftError


class _LeftError(Exception):
    pass
