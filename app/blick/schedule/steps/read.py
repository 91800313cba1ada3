"""Sentences that use a new word."""

from blick.schedule.steps.base import Step
from blick.schedule.steps.masking import Private


class Read(Step):
    trial: int
    # A lab's name for an item may give its meaning away.
    item: Private[str]
    word: str
    sentences: list[str]

    typical_seconds = 25

    def shown(self) -> tuple[str]:
        return (self.item,)
