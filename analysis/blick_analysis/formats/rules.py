"""Rules such as `checks_passed<4`, which select or exclude participants and trials."""

import math
import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from blick_analysis.formats.errors import InputError
from blick_analysis.formats.tables import column_name

OPERATORS = {
    "!=": "was not",
    "<=": "was at most",
    ">=": "was at least",
    "=": "was",
    "<": "was under",
    ">": "was over",
}
_RULE = re.compile(r"([^=!<>]+)(==|!=|<=|>=|=|<|>)(.*)", re.DOTALL)


class Rule(NamedTuple):
    column: str
    operator: str
    value: str

    def __str__(self) -> str:
        return "".join(self)

    @property
    def in_words(self) -> str:
        return f"{self.column} {OPERATORS[self.operator]} {self.value or 'empty'}"

    @property
    def is_numeric(self) -> bool:
        return self.operator not in ("=", "!=")

    @property
    def limit(self) -> float:
        try:
            return float(self.value.replace(",", "."))
        except ValueError:
            return math.nan


Rules = str | Mapping[str, Any] | Iterable[Rule | str | tuple[str, Any]]
"""Texts such as `age>=18`; or columns, each with the value or values that it must equal."""


def parse_rule(text: str) -> Rule:
    found = _RULE.fullmatch(text.strip())
    if not found:
        raise InputError(
            f"{text!r} is no rule. Write it as COLUMN=VALUE, such as order=one-first, or with one "
            "of != < <= > >=. In a shell, put quotes around a rule with < or >."
        )
    column, operator, value = found.groups()
    rule = Rule(column_name(column.strip()), operator.replace("==", "="), value.strip())
    if rule.is_numeric and not math.isfinite(rule.limit):
        raise InputError(f"In {text!r}, {operator} needs a number after it.")
    return rule


def parse_rules(given: Rules) -> list[Rule]:
    """Each rule once, in the order given."""
    entries = given.items() if isinstance(given, Mapping) else given
    rules: list[Rule] = []
    for entry in [given] if isinstance(given, str) else entries:
        if isinstance(entry, Rule | str):
            rules.append(parse_rule(entry) if isinstance(entry, str) else entry)
        else:
            column, wanted = entry
            values = wanted if isinstance(wanted, list | tuple) else [wanted]
            rules += [Rule(column_name(column), "=", str(value).strip()) for value in values]
    return list(dict.fromkeys(rules))
