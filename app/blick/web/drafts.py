"""Previews of a study that is not published. The page holds the whole run, and saves nothing."""

import secrets
from collections.abc import Mapping
from typing import Any

from blick.participation.assets import delete_lapsed_assets, store_assets
from blick.participation.catalogue import Version
from blick.participation.enrolment import preview_plan
from blick.participation.records import PackedPlan, pack
from blick.participation.runs import Run, Store
from blick.schedule.counterbalance import assignment
from blick.storage.tables import draft_previews
from blick.study.definition import Study
from blick.web import presentation

KEPT_MS = 24 * 3_600_000


def preview_page(study: Study, slot: int = 0, phase: str | None = None) -> dict[str, Any]:
    """A page that runs the study as this slot would have it, from this phase on."""
    plan = PackedPlan(pack(preview_plan(study, slot, secrets.randbits(62), phase)))
    conditions = assignment(study, slot).conditions
    run = Run(0, Version(0, study, design=0), plan, conditions, preview=True, recruiter_id=None)
    return presentation.draft(run, with_consent=not phase)


def store_preview(store: Store, page: dict[str, Any], files: Mapping[str, bytes]) -> str:
    """The page's path, for a day."""
    key, now_ms = secrets.token_hex(16), store.database.now_ms()
    with store.database.write() as connection:
        connection.execute(draft_previews.delete().where(draft_previews.c.expires_ms < now_ms))
        connection.execute(
            draft_previews.insert().values(key=key, page=page, expires_ms=now_ms + KEPT_MS)
        )
    store_assets(store.database, files, now_ms + KEPT_MS)
    delete_lapsed_assets(store.database)
    return f"preview/{key}"


def read_draft(store: Store, key: str) -> dict[str, Any] | None:
    current = draft_previews.c.expires_ms >= store.database.now_ms()
    with store.database.read() as connection:
        row = connection.execute(draft_previews.select().filter_by(key=key).where(current)).first()
    return None if row is None else dict(row.page)
