"""Reading a study folder, and naming every mistake in it at once."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from blick.study.cells import variants
from blick.study.checks import design_problems, unrunnable_problems
from blick.study.condition_folders import read_conditions, unused_files
from blick.study.definition import Study, question_picture
from blick.study.folders import PICTURE_PAGES, SETTINGS_FILE, StudyFolder, find_study
from blick.study.media import Asset, read_picture
from blick.study.passages import read_passages
from blick.study.problems import Problem
from blick.study.reader import Reader
from blick.study.recordings import under_their_prompts
from blick.study.settings import Settings
from blick.study.settings_file import validated
from blick.study.stored_pictures import look
from blick.study.texts import read_texts, read_toml
from blick.study.trial_checks import row_problems
from blick.study.trials_file import TrialsFile
from blick_analysis.formats.errors import InputError
from blick_analysis.formats.taxonomy import Item, read_objects
from blick_analysis.formats.wording import count

OBJECTS_FILE = "objects.csv"
PAGES = ("consent", "story", "debrief")
MAX_OBJECTS = 500
MOST_MISTAKES_SHOWN = 100


@dataclass(frozen=True)
class LoadedStudy:
    study: Study
    assets: dict[str, bytes]


@dataclass(frozen=True)
class Reading:
    """There is a study unless one of the problems is a mistake."""

    loaded: LoadedStudy | None
    problems: list[Problem]

    def or_refuse(self, name: str) -> LoadedStudy:
        if self.loaded:
            return self.loaded
        mistakes = [str(each) for each in self.problems if each.kind == "mistake"]
        lines = [f"The study {name} has {count(len(mistakes), 'mistake')}:"]
        lines += mistakes[:MOST_MISTAKES_SHOWN] + ["…"] * (len(mistakes) > MOST_MISTAKES_SHOWN)
        raise InputError("\n  ".join(lines))


def load_study(name_or_path: str) -> LoadedStudy:
    """Read a built-in study or a study folder. Raises InputError with every mistake found."""
    return read_study(find_study(name_or_path)).or_refuse(name_or_path)


def read_study(folder: StudyFolder) -> Reading:
    """`blick.schedule.review` adds the queries that `blick check` makes."""
    reader = Reader(folder)
    settings = reader.attempt(lambda: validated(read_toml(folder, SETTINGS_FILE)))
    # With faulty settings the other files are still read, on what the folder seems to hold.
    seeming = settings or Settings(
        title="?", task="sentences" if folder.table("items") else "pictures"
    )
    materials, table = _read_materials(reader, seeming, known=settings is not None)
    pages = PAGES if "passages" in materials else PAGES + PICTURE_PAGES
    trials = tuple(table.rows.values()) if table else ()
    study = Study(
        name=folder.name,
        settings=seeming,
        texts=reader.attempt(lambda: read_texts(folder, seeming.language)) or {},
        pages={page: reader.page(page) for page in pages} | reader.block_pages(trials),
        puppet=reader.picture(seeming.presentation.puppet, "presentation.puppet") or None,
        trials=trials,
        **materials,
    )
    study = study.model_copy(update={"recordings": under_their_prompts(reader.recordings(), study)})
    if settings:
        study = study.model_copy(update={"conditions": read_conditions(reader, study)})
        if study.objects or study.passages:
            study = _checked(reader, study, table)
    problems = list(dict.fromkeys(reader.problems))
    return Reading(None if _any_mistake(problems) else LoadedStudy(study, reader.assets), problems)


def _read_materials(
    reader: Reader, settings: Settings, known: bool
) -> tuple[dict[str, Any], TrialsFile | None]:
    """The one place that asks which task a study has. All else goes by what it holds."""
    folder = reader.folder
    file = folder.table("trials")
    if settings.task == "sentences":
        needed = max(settings.sentences.counts) if known else 1
        if file:
            reader.problems.append(Problem(file, "", 'this does not apply to task = "sentences"'))
        return {"passages": reader.attempt(lambda: read_passages(folder, needed)) or {}}, None
    objects = reader.attempt(lambda: _read_objects(folder)) or {}
    pictures = _read_pictures(reader, objects)
    materials = {"objects": objects, "pictures": pictures}
    if "first" in settings.factors.ratings:
        materials["looks"] = {n: look(a, reader.assets[a]) for n, a in pictures.items() if a}
    if not (file and objects):
        return materials, None
    table = reader.attempt(lambda: TrialsFile(folder, file, objects, settings))
    reader.problems.extend(table.problems if table else [])
    return materials, table


def _checked(reader: Reader, study: Study, table: TrialsFile | None) -> Study:
    """Also adds the questions' pictures, which only the study's conditions all together name."""
    if unrunnable := unrunnable_problems(study):
        reader.problems.extend(unrunnable)
        return study
    if table and table.rows:
        reader.problems.extend(row_problems(study, table.file, table.rows))
    # What is left of a faulty table would raise false alarms about the design.
    if not reader.folder.table("trials") or (table and not _any_mistake(table.problems)):
        reader.problems.extend(design_problems(study))
    pictures = {
        question_picture(question.picture): reader.picture(
            question.picture, f"questions[{n}].picture"
        )
        for seen in variants(study)
        for n, question in enumerate(seen.settings.questions, 1)
        if question.picture
    }
    if not _any_mistake(reader.problems):
        reader.problems.extend(unused_files(reader))
    return study.model_copy(update={"pictures": study.pictures | pictures})


def _any_mistake(problems: list[Problem]) -> bool:
    return any(problem.kind == "mistake" for problem in problems)


def _read_objects(folder: StudyFolder) -> dict[str, Item]:
    file = folder.table("objects") or OBJECTS_FILE
    objects = read_objects(folder.read(file), file)
    if len(objects) > MAX_OBJECTS:
        raise InputError(f"{file}: a study has 1 to {MAX_OBJECTS} objects")
    return objects


def _read_pictures(reader: Reader, objects: dict[str, Item]) -> dict[str, str]:
    def read(item: Item) -> Asset:
        if not item.image:
            raise InputError("no picture is named")
        return read_picture(reader.folder, item.image)

    file = reader.folder.table("objects") or OBJECTS_FILE
    # Pillow decodes outside the interpreter lock, and a camera's files are large.
    with ThreadPoolExecutor(4) as pool:
        pending = {name: pool.submit(read, item) for name, item in objects.items()}
        return {
            name: reader.asset(picture.result, (file, f"image of {name}"))
            for name, picture in pending.items()
        }
