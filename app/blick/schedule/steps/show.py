"""One object to look at."""

from blick.schedule.steps.base import Step
from blick.schedule.steps.masking import Object


class Show(Step):
    objects: list[Object]

    typical_seconds = 1.5

    def phase(self) -> str:
        return "familiarization"

    def shown(self) -> tuple[str]:
        return (self.objects[0],)
