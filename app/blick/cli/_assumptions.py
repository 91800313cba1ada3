"""The options that `simulate` and `power` share."""

import math
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


class NumberRange(click.FloatRange):
    """Click's own range lets nan through."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        number = super().convert(value, param, ctx)
        if math.isnan(number):
            self.fail(f"{value} is not a number.", param, ctx)
        return number


def _numbers_by_name(allowed: NumberRange, noun: str) -> Callable[..., dict[str, float]]:
    """Reads a repeated option's values, each of the form [NAME=]NUMBER."""

    def read(ctx: click.Context, param: click.Parameter, given: list[str]) -> dict[str, float]:
        numbers: dict[str, float] = {}
        for text in given:
            name, _, number = (part.strip() for part in text.rpartition("="))
            if name.lower() in map(str.lower, numbers):
                raise click.BadParameter(f"{name or 'the study'} is given two {noun}.")
            numbers[name] = allowed.convert(number, param, ctx)
        return numbers

    return read


def assumption_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the options that describe the simulated people, and passes them on as `assumed`."""

    @click.option(
        "--rate",
        "rates",
        metavar="LEVELS=SHARE",
        multiple=True,
        callback=_numbers_by_name(NumberRange(0, 1), "rates"),
        help="How often basic-level matches are chosen there, from 0 to 1. Repeat it: "
        "--rate teacher=0.15 --rate learner=0.3. Join levels by commas, and write age:20 for a "
        "value of a covariate.",
    )
    @click.option(
        "--effect",
        "effects",
        metavar="[NAME=]D",
        multiple=True,
        callback=_numbers_by_name(NumberRange(-10, 10), "effects"),
        help="Cohen's d of the suspicious coincidence, pooled over conditions or in one level: "
        "--effect 1.3 --effect three-first=0. With a factor's name, d of its last level against "
        "its first.",
    )
    @click.option(
        "--learner",
        metavar="NAME",
        help="adults, a model that blick fit compares (such as bayes_basic, rule, pragmatic or "
        "individual), one of your own, or null, which has no suspicious-coincidence effect.",
    )
    @click.option(
        "--models",
        type=_FILE,
        metavar="FILE.py",
        multiple=True,
        help="A Python file with your own MODELS, for --learner to choose from.",
    )
    @click.option(
        "--beta",
        type=NumberRange(0.01, 1000),
        metavar="NUMBER",
        help="The basic-level bias of a model that has one.  [default: 8 for bayes_basic]",
    )
    @click.option(
        "--parameter",
        "parameters",
        metavar="NAME=NUMBER",
        multiple=True,
        callback=_numbers_by_name(NumberRange(-1e300, 1e300), "values"),
        help="Set another of the model's parameters. Can be repeated.",
    )
    @click.option(
        "--noise",
        type=NumberRange(0, 1),
        metavar="SHARE",
        help="The share of choices that are guesses.  [default: 0.03; 0.06 for adults]",
    )
    @click.option(
        "--ratings",
        type=click.Path(exists=True, path_type=Path),
        help="Take the true tree from a pilot's data set or ratings file, not from objects.csv.",
    )
    @click.option("--features", type=_FILE, help="Take the true tree from a table of features.")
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

        from blick_analysis.planning import Assumptions

        given = {field.name: arguments.pop(field.name) for field in fields(Assumptions)}
        assumed = Assumptions(**{name: value for name, value in given.items() if value is not None})
        command(assumed=assumed, **arguments)

    return with_assumptions
