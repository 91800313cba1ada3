"""The models to compare: the built-in ones, and a user's own."""

import pkgutil
import runpy
import sys
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path

from blick_analysis.formats.errors import InputError
from blick_analysis.formats.folder import read_file
from blick_analysis.models import paper, rivals
from blick_analysis.models.model import Model, described

ModelSource = Model | str | Path | Iterable[Model | str | Path] | None
_ALSO_TAKEN = ("table", "blind", "individual", "adults", "null")


def built_in(epsilon: float = paper.EPSILON) -> dict[str, Model]:
    """The paper's four, and those in the folder `rivals`."""
    models = paper.variants(epsilon)
    for module in pkgutil.iter_modules(rivals.__path__, f"{rivals.__name__}."):
        models += import_module(module.name).MODELS
    return {model.name: model for model in models}


def load_models(source: ModelSource) -> list[Model]:
    """A user's models, given as they are or as Python files that define `MODELS`."""
    models: list[Model] = []
    if isinstance(source, str) or not isinstance(source, Iterable):
        source = [] if source is None else [source]
    for one in source:
        if not isinstance(one, Model | str | Path):
            raise InputError(f"{one!r} is no model. Wrap a function as Model('mine', mine).")
        models += [one] if isinstance(one, Model) else _from_file(Path(one))
    taken = {*built_in(), *_ALSO_TAKEN}
    for model in models:
        if model.name in taken:
            raise InputError(f"There is already a model {model.name!r}. Give yours another name.")
        taken.add(model.name)
    return models


def _from_file(path: Path) -> list[Model]:
    read_file(path)  # Says so if the file is missing or cannot be read.
    # It can import its neighbours, at any time. They come last, and so hide no installed module.
    if (folder := str(path.resolve().parent)) not in sys.path:
        sys.path.append(folder)
    try:
        models = runpy.run_path(str(path), run_name="blick_user_models").get("MODELS")
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from error
    except (Exception, SystemExit) as error:
        raise InputError(f"{path.name} could not be run: {described(error, str(path))}.") from error
    if not isinstance(models, list | tuple) or {isinstance(m, Model) for m in models} != {True}:
        raise InputError(f"{path.name} must define a list such as MODELS = [Model('mine', mine)].")
    return list(models)
