"""Render a template as one HTML file that needs nothing else."""

from collections.abc import Mapping
from importlib.metadata import version
from importlib.resources import files
from typing import Any

from jinja2 import Environment, FunctionLoader, StrictUndefined
from markupsafe import Markup

from blick_analysis.formats import wording

_FILTERS = (
    "decimal",
    "proportion",
    "percent",
    "significant",
    "p_value",
    "cell",
    "count",
    "listing",
)


def render(template: str, *, figures: Mapping[str, str], **context: Any) -> str:
    """Render a template that extends report/base.html, which needs `title` and `simulated`.

    `figures` is what `output.save_figures` returned.
    """
    environment = Environment(
        loader=FunctionLoader(lambda name: _read("blick_templates", name)),
        autoescape=template.endswith(".html"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update({name: getattr(wording, name) for name in _FILTERS})
    environment.tests["finite"] = wording.defined
    environment.globals.update(
        figures=figures,
        version=version("blick"),
        inline=lambda name: Markup(_read("blick_static", name)),
    )
    return environment.get_template(template).render(context)


def _read(package: str, name: str) -> str:
    return files(package).joinpath(name).read_text(encoding="utf-8")
