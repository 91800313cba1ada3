"""`blick fit` for the `sentences` study: the learners beside the ratings that people gave."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from blick_analysis.dataset.loading import is_simulated, read_study
from blick_analysis.dataset.selection import conditions, exclusion_rules, select
from blick_analysis.dataset.validation import checked_participants
from blick_analysis.formats.errors import InputError
from blick_analysis.formats.folder import Folder
from blick_analysis.formats.rules import Rules, parse_rules
from blick_analysis.formats.wording import count, listing
from blick_analysis.output import save_figures, save_json, save_tables
from blick_analysis.report.page import render
from blick_analysis.text import evaluation, figures, probe_ratings
from blick_analysis.text.extra import UnavailableError
from blick_analysis.text.learners import make_learner, suitable_learners
from blick_analysis.text.loading import load_space
from blick_analysis.text.tasks import Chimera, read_definitions

SEED = 0
FEW_RATERS = 5
PEOPLE = "one person"


def fit_study(
    dataset_path: Path,
    out: Path,
    *,
    where: Rules,
    exclude: Rules = (),
    vectors: str | None,
    train: Path | None,
) -> None:
    """Write report.html, results.json, tables and figures. Without vectors, people's alone."""
    folder = Folder(dataset_path)
    study, items = read_study(folder), probe_ratings.read_items(folder)
    ratings = probe_ratings.read_probe_ratings(folder, items)
    listed = None
    if folder.table_name("participants"):
        listed = probe_ratings.read_table(folder, "participants", ["participant"])
    rules = [*exclusion_rules(study), *parse_rules(exclude)]
    selection = select(checked_participants(listed, [ratings]), where, rules)
    ratings = selection.answers(ratings)
    if ratings.empty:
        raise InputError(
            "There are no ratings to analyse. Previews and excluded or unfinished participants "
            "are left out; --where status=unfinished shows the unfinished."
        )
    _refuse_mixed_scales(study, selection.kept)

    probes = probe_ratings.mean_ratings(ratings)
    chimeras = probe_ratings.as_chimeras(probes, items)
    cosines, space, notes = _run_learners(chimeras, vectors, train)
    readings = probes[probe_ratings.READING].drop_duplicates()
    for name, found in cosines.items():
        readings[name] = list(map(evaluation.agreement, found, chimeras))
        probes[f"cosine_{name}"] = [
            one.get(probe)
            for one, chimera in zip(found, chimeras, strict=True)
            for probe in chimera.ratings
        ]
    people = probe_ratings.agreement_of_people(ratings).rename(columns={"rho": PEOPLE})
    readings = readings.merge(people, how="left", on=probe_ratings.READING)
    scores = {name: _score(readings, name) for name in [*cosines, *[PEOPLE] * (len(people) > 0)]}
    if (raters := probes["n"].median()) < FEW_RATERS:
        notes.append(f"The figures are noisy: a typical mean has {count(int(raters), 'rating')}.")
    for rule, removed in selection.by_rule.items():
        notes.append(f"Excluded because {rule.in_words}: {count(removed, 'participant')}.")

    simulated = is_simulated(study, selection.kept)
    results = {
        "simulated": simulated,
        "options": {
            "where": conditions(where),
            "exclude": list(map(str, rules)),
            "train": train and train.name,
            "seed": SEED,
        },
        "participants": {
            "analysed": ratings["participant"].nunique(),
            "left_out": selection.left_out,
        },
        "ratings": len(ratings),
        "vectors": space,
        "learners": {name: scores[name] for name in cosines},
        "one_person": scores.get(PEOPLE),
        "probes": probes.to_dict("records"),
        "notes": notes,
    }
    drawn = {"probe_ratings": figures.probe_ratings(probes)}
    if scores:
        levels = {name: score["by_sentences"] for name, score in scores.items()}
        drawn["agreement"] = figures.agreement(levels, "Sentences read")
    for ending in ("svg", "pdf"):  # One left by an earlier run would pass for this run's.
        (out / "figures" / f"agreement.{ending}").unlink(missing_ok=True)
    page = render(
        "report/sentences.html",
        figures=save_figures(drawn, out, simulated=simulated),
        title=str(study.get("title") or "Learning a word from sentences"),
        simulated=simulated,
        results=results,
        scores=scores,
        lengths=sorted(set(readings["sentences"].tolist())),
        items=items[items["item"].isin(probes["item"])].to_dict("records"),
        probes=probes,
        most_panels=figures.MOST_PANELS,
        versions=[version for version in study.get("versions", []) if version.get("method")],
    )
    tables = {"agreement": _agreement_table(scores), "items": readings, "probes": probes}
    save_tables(tables, out, simulated=simulated)
    save_json(results, out)
    (out / "report.html").write_text(page, encoding="utf-8", errors="replace")
    for note in ["Simulated data: these answers were made by a program."] * simulated + notes:
        print(f"Note: {note}", file=sys.stderr)


def _refuse_mixed_scales(study: Mapping[str, Any], people: pd.DataFrame) -> None:
    seen = set(map(str, people["version"])) if "version" in people else set()
    versions = [one for one in study.get("versions", []) if str(one.get("version")) in seen]
    if len({one.get("settings", {}).get("sentences", {}).get("scale") for one in versions}) > 1:
        raise InputError(
            "These participants rated on different scales, which cannot be averaged. "
            f"Choose one version of the study, as with --where version={max(seen)}."
        )


def _run_learners(
    chimeras: list[Chimera], vectors: str | None, train: Path | None
) -> tuple[dict[str, list[dict[str, float]]], dict[str, Any] | None, list[str]]:
    """Each learner's cosines, facts about the space, and notes on what could not be done."""
    definitions = read_definitions(train) if train else []
    try:
        space = load_space(vectors)
    except UnavailableError as error:
        return {}, None, [f"The learners were not run. {error}"]
    cosines, notes = {}, []
    for name in suitable_learners(space, fitted=bool(definitions)):
        try:
            learner = make_learner(name, space, definitions)
        except UnavailableError as error:
            notes.append(f"The learner {name} was not run. {error}")
        else:
            cosines[name] = evaluation.probe_cosines(learner, space, chimeras, SEED)
    probes = {probe for chimera in chimeras for probe in chimera.ratings}
    if unknown := sorted(probe for probe in probes if probe not in space.row_of):
        notes.append(f"{space.name} lacks these probes, which are left out: {listing(unknown)}.")
    sentences = [sentence for chimera in chimeras for sentence in chimera.sentences]
    facts = {
        "name": space.name,
        "vocabulary_size": len(space.words),
        "coverage": 1 - len(unknown) / len(probes),
        "context_coverage": evaluation.context_coverage(space, sentences),
    }
    return cosines, facts, notes


def _score(readings: pd.DataFrame, name: str) -> dict[str, Any]:
    scored = readings.dropna(subset=name)
    return evaluation.mean_rho(scored[name], scored["item"], SEED) | {
        "by_sentences": {
            length: evaluation.mean_rho(rows[name], rows["item"], SEED)
            for length, rows in scored.groupby("sentences")
        }
    }


def _agreement_table(scores: dict[str, dict[str, Any]]) -> pd.DataFrame:
    rows = [
        (name, length, one["rho"], *one["rho_interval"])
        for name, score in scores.items()
        for length, one in (score["by_sentences"] | {"all": score}).items()
    ]
    return pd.DataFrame(rows, columns=["learner", "sentences", "rho", "low", "high"])
