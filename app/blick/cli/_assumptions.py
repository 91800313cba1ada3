"""The options that `simulate` and `power` share."""

import math
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

LEARNERS = ("bayes", "bayes_basic", "similarity", "rule", "individual", "null")


class NumberRange(click.FloatRange):
    """Click's own range lets nan through."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        number = super().convert(value, param, ctx)
        if math.isnan(number):
            self.fail(f"{value} is not a number.", param, ctx)
        return number


def _effects(ctx: click.Context, param: click.Parameter, given: list[str]) -> dict[str, float]:
    effects = {}
    for text in given:
        level, _, d = (part.strip() for part in text.lower().rpartition("="))
        if level in effects:
            raise click.BadParameter(f"{level or 'the study'} is given two effects.")
        effects[level] = NumberRange(-10, 10).convert(d, param, ctx)
    return effects


def assumption_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the options that describe the simulated people, and passes them on as `assumed`."""

    @click.option(
        "--learner",
        type=click.Choice(LEARNERS, case_sensitive=False),
        help="null has no suspicious-coincidence effect.  [default: bayes_basic]",
    )
    @click.option(
        "--beta",
        type=NumberRange(0.01, 1000),
        metavar="NUMBER",
        help="The basic-level bias.  [default: 8; for individual, that of adults]",
    )
    @click.option(
        "--effect",
        "effects",
        metavar="[LEVEL=]D",
        multiple=True,
        callback=_effects,
        help="Give the effect this size, as Cohen's d. Repeat it to set one level of a crossed "
        "factor apart: --effect 1.3 --effect three-first=0.",
    )
    @click.option(
        "--noise",
        type=NumberRange(0, 1),
        metavar="SHARE",
        help="The share of choices that are guesses.  [default: 0.03]",
    )
    @click.option(
        "--ratings",
        type=click.Path(exists=True, path_type=Path),
        help="Take the true tree from a pilot's data set or ratings file, not from objects.csv.",
    )
    @click.option(
        "--rating-noise",
        type=NumberRange(0, 10),
        metavar="POINTS",
        help="The standard deviation of a rating in mid-scale.  [default: 1.2]",
    )
    @click.option(
        "--seed",
        type=click.IntRange(0, 2**32 - 1),
        metavar="N",
        help="The same seed gives the same files.  [default: 0]",
    )
    @wraps(command)
    def with_assumptions(**arguments: Any) -> None:
        from dataclasses import fields

        from blick.simulation.population import Assumptions

        given = {field.name: arguments.pop(field.name) for field in fields(Assumptions)}
        assumed = Assumptions(**{name: value for name, value in given.items() if value is not None})
        command(assumed=assumed, **arguments)

    return with_assumptions
