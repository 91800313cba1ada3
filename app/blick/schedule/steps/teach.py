"""The puppet presents the evidence, before questions about one object at a time."""

from blick.schedule.steps.words import WordStep


class Teach(WordStep):
    labellings: int

    typical_seconds = 15

    def seconds(self) -> float:
        return self.typical_seconds + self.showing_seconds()

    def may_follow_a_check(self) -> bool:
        return True
