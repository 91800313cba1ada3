"""Filling a new database with simulated participants. It loads NumPy: no server imports it."""

import secrets
from contextlib import closing

import msgspec
import numpy as np

from blick.accounts.passwords import FIRST_ACCOUNT, add_account
from blick.monitoring.runner import build_report
from blick.participation.enrolment import Arrival, enrol
from blick.participation.publishing import register
from blick.participation.runs import Run, Store, token_hash
from blick.participation.saving import Saver
from blick.schedule.steps import Answer
from blick.simulation.answers import simulate_answers
from blick.storage.database import Database, utc_ms
from blick.storage.location import Location
from blick.storage.schema import opened
from blick.study.loading import load_study

ARRIVALS_APART_MS = 40 * 60_000


class SimulatedVisitors:
    """They enrol and save as real ones do, on a clock of their own."""

    def __init__(self, location: Location, study: str, now_ms: int, seed: int = 0) -> None:
        self.now_ms = now_ms
        self._store = Store(Database(location, clock=lambda: self.now_ms))
        self._saver, self._study = Saver(self._store), study
        self._rng = np.random.default_rng(seed)

    def take_part(self, share: float = 1, **params: str) -> None:
        """One person, who answers this share of the steps. The clock ends at their last answer."""
        seed = int(self._rng.integers(2**62))
        arrival = Arrival(secrets.token_hex(16), params, simulated=True, seed=seed)
        enrol(self._store, self._study, arrival)
        run = self._store.remembered_run(token_hash(arrival.token))
        plan = run.plan.unpacked()
        answers = list(simulate_answers(run.version.study, plan, self._rng).items())
        given = answers[: int(share * len(answers))]
        self.now_ms += sum(answer.rt_ms or 0 for _, answer in given)
        receipt = self._saver.save(run, [_response(run, *each) for each in given])
        if receipt.rejected:
            raise ValueError(f"Simulated answers were refused: {receipt.rejected}")

    def close(self) -> None:
        self._store.database.close()


def fill(location: Location, name: str, people: int, password: str) -> None:
    """The classic study under this name, with an account, finished people and their report."""
    loaded = load_study("classic")
    with opened(location, create=True) as database:
        register(database, loaded.study.model_copy(update={"name": name}), loaded.assets)
        add_account(database, FIRST_ACCOUNT, password)
        with closing(SimulatedVisitors(location, name, 0)) as simulated:
            for to_come in range(people, 0, -1):
                simulated.now_ms = utc_ms() - (to_come + 1) * ARRIVALS_APART_MS
                simulated.take_part()
        build_report(database, location, name)


def _response(run: Run, step: int, answer: Answer) -> msgspec.Raw:
    value = run.plan[step].sent(answer.value, run.version.keys)
    return msgspec.Raw(msgspec.json.encode({"step": step, "value": value, "rt_ms": answer.rt_ms}))
