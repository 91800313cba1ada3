"""The one interface of a word learner. Fitting, scoring, drawing and simulating are generic."""

import inspect
import math
import re
import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from blick_analysis.arrays import Booleans, Floats
from blick_analysis.formats.errors import InputError
from blick_analysis.formats.evidence import Evidence
from blick_analysis.formats.wording import count, defined, listing
from blick_analysis.models.answering import Answering, Display
from blick_analysis.tree.hierarchy import Tree

_WIDE = 20  # A positive range whose ends differ by this factor is searched on a log scale.
_ROUNDING = 1e-9


@dataclass(frozen=True, eq=False)
class Model:
    """`predict(tree, trial, **parameters)` gives the probability that the word applies to each of
    `tree.objects`, in that order or by name, where `trial` is the `Evidence`.

    `parameters` has the range in which each is fitted. `defaults` has values to simulate with,
    where the middle of the range will not do. A model to which the order of the examples makes no
    difference is fitted sooner with `reads_order=False`.

    >>> def near(tree, trial, width):
    ...     return np.exp(-distances(tree, trial.examples).min(axis=0) / width)
    >>> MODELS = [Model("near", near, parameters={"width": (0.01, 10)})]
    """

    name: str
    predict: Callable[..., Any]
    parameters: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    defaults: Mapping[str, float] = field(default_factory=dict)
    label: str = ""
    reads_order: bool = True

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not re.fullmatch(r"\w[\w .-]{0,39}", self.name):
            raise InputError(
                f"A model’s name comes first, and has 1 to 40 letters, digits, spaces, dots or "
                f"dashes, as in Model('mine', mine). It cannot be {self.name!r}."
            )
        if not isinstance(self.parameters, Mapping):
            raise self._mistake("needs its parameters with ranges, as in {'width': (0.01, 10)}")
        for name, ends in self.parameters.items():
            if np.shape(ends) != (2,) or not all(map(defined, ends)) or ends[0] >= ends[1]:
                raise self._mistake(f"needs a finite range (low, high) for {name}, not {ends!r}")
        self.refuse_outside_ranges(self.defaults)
        try:
            inspect.signature(self.predict).bind(None, None, **self.parameters)
        except (TypeError, ValueError) as error:
            arguments = ", ".join(map(str, ["tree", "trial", *self.parameters]))
            raise self._mistake(f"needs a function of ({arguments}): {error}") from error
        object.__setattr__(self, "label", self.label or self.name)

    @property
    def typical(self) -> dict[str, float]:
        return self.values_at([0.5] * len(self.parameters)) | dict(self.defaults)

    def values_at(self, places: Sequence[float] | Floats) -> dict[str, float]:
        """Each parameter's value at a place from 0 to 1 along its range."""
        return {
            name: float(
                low * (high / low) ** place
                if high >= _WIDE * low > 0
                else low + (high - low) * place
            )
            for (name, (low, high)), place in zip(self.parameters.items(), places, strict=True)
        }

    def probabilities(self, tree: Tree, trial: Evidence, /, **parameters: float) -> Floats:
        """The checked result of `predict`. A parameter that is left out is `typical`."""
        if parameters.keys() != self.parameters.keys():
            self._refuse_unknown(parameters)
            parameters = self.typical | parameters
        try:
            result = self.predict(tree, trial, **parameters)
        except (Exception, SystemExit) as error:
            problem = f"raised {described(error, _file_of(self.predict))}"
            raise self._mistake(problem, trial, parameters) from error
        values = _numbers(result, tree.objects)
        if values.shape != (len(tree.objects),):
            found = count(len(values), "number") if values.ndim == 1 else _kind(result, values)
            problem = f"returned {found}, not a number for each of the {len(tree.objects)} objects"
            raise self._mistake(f"{problem} in tree.objects", trial, parameters)
        if not (values.min() >= -_ROUNDING and values.max() <= 1 + _ROUNDING):
            worst = int(np.nan_to_num(abs(values - 0.5), nan=math.inf).argmax())
            problem = (
                f"returned {values[worst]:g} for {tree.objects[worst]}, which is no probability"
            )
            raise self._mistake(problem, trial, parameters)
        return values

    def simulate(
        self,
        tree: Tree,
        displays: Sequence[Display],
        people: int,
        random: np.random.Generator,
        parameters: Mapping[str, float] | None = None,
        answering: Answering | None = None,
    ) -> list[Booleans]:
        """For each display, which of its objects (columns) each new person (rows) chooses."""
        return [
            (answering or Answering()).choose(
                tree,
                display,
                self.probabilities(tree, display.evidence, **parameters or {}),
                random.random(people),
                random,
            )
            for display in displays
        ]

    def refuse_outside_ranges(self, values: Mapping[str, float]) -> None:
        self._refuse_unknown(values)
        for name, value in values.items():
            low, high = self.parameters[name]
            if not (defined(value) and low <= value <= high):
                raise self._mistake(f"needs {name} from {low:g} to {high:g}, not {value!r}")

    def _refuse_unknown(self, values: Mapping[str, float]) -> None:
        if unknown := sorted(values.keys() - self.parameters.keys()):
            known = listing(self.parameters) or "none"
            raise self._mistake(f"has no parameter {listing(unknown)}. It has {known}")

    def _mistake(
        self, problem: str, trial: Evidence | None = None, values: Mapping[str, float] | None = None
    ) -> InputError:
        message = f"The model {self.name!r} {problem}."
        if trial:
            settings = "".join(f", {name} = {value:.4g}" for name, value in (values or {}).items())
            message += f" This was with the examples {'|'.join(trial.examples)}{settings}."
        return InputError(message)


def described(error: BaseException, file: str) -> str:
    """An error in a user's code, with the last line of their file that it passed through."""
    lines = [
        frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame[0] == file
    ]
    place = f" in {Path(file).name}, line {lines[-1]}" if lines else ""
    return f"{type(error).__name__}{place}: {error}".rstrip(".: ")


def _numbers(result: Any, objects: Sequence[str]) -> Floats:
    """A copy, since a model may fill the same array again. Nonsense gets no dimensions."""
    try:
        if hasattr(result, "keys") and any(name in result for name in objects):
            result = [result[name] for name in objects if name in result]
        return np.empty(()) if np.iscomplexobj(result) else np.array(result, dtype=float)
    except (TypeError, ValueError):
        return np.empty(())


def _file_of(function: Callable[..., Any]) -> str:
    return str(function.__code__.co_filename) if inspect.isfunction(function) else ""


def _kind(result: Any, values: Floats) -> str:
    if values.ndim:
        return f"an array of shape {values.shape}"
    if isinstance(result, np.ndarray) and np.iscomplexobj(result):
        return "complex numbers"
    return "nothing" if result is None else f"a value of type {type(result).__name__}"
