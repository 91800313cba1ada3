"""What the browser is told. Objects go by opaque strings, and outcomes wait for their time."""

import json
from collections.abc import Mapping
from typing import Any

from blick.participation.catalogue import Version
from blick.participation.runs import Run
from blick.schedule.steps import Page
from blick.study.definition import Study
from blick.study.texts import with_defaults


def landing(version: Version, state: str, params: Mapping[str, str]) -> dict[str, Any]:
    study = version.study
    recruitment = study.settings.recruitment
    recruiter_id = recruitment.recruiter_id(params)
    return _look(study) | {
        "study": study.name,
        "version": version.number,
        "state": state,
        "consent": study.pages["consent"],
        "id_parameters": recruitment.id_parameters(),
        "outcomes": {
            "declined": recruitment.outcome("declined", recruiter_id),
            "full": recruitment.outcome("full", recruiter_id),
        },
    }


def whole_run(run: Run, saved: Mapping[int, str]) -> dict[str, Any]:
    """`saved` has the stored values, as JSON, by step number."""
    study, keys = run.study, run.version.keys
    plan = run.plan.unpacked()
    # Sorted by key, since the order of objects.csv would show the categories.
    pictures = sorted((keys[name], _url(asset)) for name, asset in study.pictures.items())
    return _look(study) | {
        "steps": [{"step": number} | step.for_browser(keys) for number, step in enumerate(plan)],
        "saved": sorted(saved),
        "recalled": {
            str(number): plan[number].sent(json.loads(saved[number]), keys)
            for number in saved
            if plan[number].recalled
        },
        "completion": completion(run) if len(saved) == len(plan) else None,
        "preview": run.preview,
        "pages": {step.page: study.pages[step.page] for step in plan if isinstance(step, Page)},
        "pictures": dict(pictures),
        "recordings": {name: _url(asset) for name, asset in study.recordings.items()},
        "speech": study.settings.presentation.speech,
    }


def draft(run: Run, *, with_consent: bool) -> dict[str, Any]:
    """A page that needs no call to the server. It may be passed around, so it has no codes."""
    return landing(run.version, "open" if with_consent else "resume", {}) | {
        "outcomes": {},
        "draft": {"session": whole_run(run, {}), "completion": completion(run)},
    }


def completion(run: Run) -> dict[str, Any]:
    study = run.study
    outcome = study.settings.recruitment.outcome("finished", run.recruiter_id)
    if run.preview:
        outcome = {"code": None, "url": None}  # A preview link may be passed around.
    return outcome | {"debrief": study.pages["debrief"]}


def _look(study: Study) -> dict[str, Any]:
    return {
        "title": study.settings.title,
        "service": study.settings.recruitment.service,
        "shared_device": study.settings.presentation.shared_device,
        "language": study.settings.language,
        "direction": study.settings.direction,
        "texts": with_defaults(study.texts),
        "for_children": study.settings.presentation.for_children,
        "puppet": study.puppet and _url(study.puppet),
    }


def _url(asset: str) -> str:
    return f"../assets/{asset}"
