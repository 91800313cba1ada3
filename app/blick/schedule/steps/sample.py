"""The learner picks further examples among the candidates, then chooses in a grid as usual.

The value holds `picked`, `chosen` and, if the browser timed the picking, `pick_ms`.
"""

from collections.abc import Mapping, Sequence
from typing import Any, Self

from blick.schedule.steps.base import Pretender, require
from blick.schedule.steps.choose import GridStep
from blick.schedule.steps.masking import Object
from blick.schedule.steps.values import checked_objects, checked_picks
from blick.schedule.steps.words import Picking

_LISTS = ("picked", "chosen")


class Sample(GridStep, kw_only=True):
    candidates: list[Object]

    typical_seconds = 22

    def checked(self, value: Any, names: Mapping[str, str]) -> dict[str, Any]:
        whole = isinstance(value, dict) and value.keys() - {"pick_ms"} == set(_LISTS)
        require(whole, "the value must hold picked and chosen")
        taken = value.get("pick_ms", 0)
        require(type(taken) is int and 0 <= taken <= 1e12, "pick_ms is a whole number from 0")
        return dict(
            value,
            picked=checked_picks(value["picked"], self.candidates, self.picks, names),
            chosen=checked_objects(value["chosen"], self.objects, names),
        )

    def sent(self, value: dict[str, Any], keys: Mapping[str, str]) -> dict[str, Any]:
        return value | {part: [keys[name] for name in value[part]] for part in _LISTS}

    def chosen(self, value: dict[str, list[str]]) -> list[str]:
        return value["chosen"]

    def picked(self, value: dict[str, Any], rt_ms: int | None) -> Picking:
        return Picking(value["picked"], value.get("pick_ms"))

    @classmethod
    def simulated(cls, steps: Sequence[Self], person: Pretender) -> list[dict[str, Any]]:
        return [{"picked": person.picks(s.trial), "chosen": s.pretended(person)} for s in steps]
