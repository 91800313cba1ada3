"""The content of `study.json`: what the tables do not say about a data set."""

from collections.abc import Mapping
from importlib.metadata import version as installed_version
from typing import Any

from blick.export.materials import PICTURES, page_for_export
from blick.schedule.description import method_paragraph
from blick.study.cells import compared_factors
from blick.study.definition import Differences, Study

DATASET_FORMAT = 1
# A published completion code or credit address would let anyone claim payment.
_PRIVATE = {"recruitment": {"finished", "declined", "full"}}


def about_the_study(
    versions: Mapping[int, Study], participants: Mapping[int, int], notes: Mapping[str, Any]
) -> dict[str, Any]:
    """`participants` has how many saw each version."""
    latest = versions[max(versions)]
    return {
        "format": DATASET_FORMAT,
        "blick": installed_version("blick"),
        "name": latest.name,
        "title": latest.settings.title,
        **notes,
        "factors": compared_factors(versions.values()),
        "exclude": latest.settings.exclude,
        "versions": [
            {"version": number, "participants": participants[number], **_about_version(study)}
            for number, study in versions.items()
        ],
    }


def _about_version(study: Study) -> dict[str, Any]:
    questions = {name: asset for name, asset in study.pictures.items() if name not in study.objects}
    return {
        "method": method_paragraph(study),
        "settings": study.settings.model_dump(exclude=_PRIVATE),
        "pages": _pages(study),
        "texts": study.texts,
        "trials": [row.model_dump(mode="json", exclude_defaults=True) for row in study.trials],
        "conditions": {
            factor: {
                level: {
                    "settings": changes.settings,
                    "pages": _pages(changes),
                    "texts": changes.texts,
                }
                for level, changes in levels.items()
            }
            for factor, levels in study.conditions.items()
        },
        "question_pictures": {name[1:]: PICTURES + asset for name, asset in questions.items()},
    }


def _pages(holder: Study | Differences) -> dict[str, str]:
    return {name: page_for_export(html) for name, html in holder.pages.items()}
