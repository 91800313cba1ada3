"""One term's estimates and tests, in words."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from blick_analysis.formats.wording import count, decimal, defined, listing, p_value, percent
from blick_analysis.stats.comparisons import name_of_test
from blick_analysis.stats.contrasts import ALPHA, Test
from blick_analysis.stats.terms import COINCIDENCE, Comparison, Estimate, Term

OBJECTS = {
    "subordinate": "subordinate matches",
    "basic": "basic-level matches",
    "superordinate": "superordinate matches",
    "nonmatch": "unrelated objects",
}
_MOST_LISTED = 4


def p_equals(p: float) -> str:
    return f"p {'= ' * bool(p >= 0.001)}{p_value(p)}"


@dataclass(frozen=True)
class TermWording:
    """`figure` is the name of the figure that shows the term, which others may share."""

    term: Term
    figure: str

    @property
    def title(self) -> str:
        name = " × ".join(factor.name for factor in self.term.factors)
        return name if self.term.outcome == "choices" else f"{name} ({self.term.outcome})"

    @cached_property
    def sentences(self) -> list[str]:
        clear = [one for one in self.term.comparisons if one.differs and not one.main]
        return [*map(self.sentence, self.term.main), *filter(None, [self._elsewhere(clear)])]

    @property
    def finding(self) -> str:
        """Of several main tests, those that show no difference share one short sentence."""
        main = self.term.main
        if len(main) == 1:
            return " ".join(self.sentences)
        told = [one for one in main if one.differs or one.has_two_causes]
        unclear = [
            f"{self.measure(one)} ({self.brief(one)})"
            for one in main
            if not (one.differs or one.has_two_causes)
        ]
        what = "interaction of {} in" if len(self.term.factors) > 1 else "effect of {} on"
        rest = f"There was no clear {what.format(self.title)} {', or '.join(unclear[:4])}."
        parts = [*map(self.sentence, told), rest * bool(unclear), *self.sentences[len(main) :]]
        return " ".join(filter(None, parts))

    def brief(self, one: Comparison) -> str:
        test, parts = one.test, []
        if defined(test.low):
            low, high = self.points(test.low), self.points(test.high)
            unit = "points a unit" if self.term.covariate else "points"
            parts.append(f"{self.points(test.difference)} {unit}, 95% interval {low} to {high}")
        parts.append(p_equals(test.p))
        if test.p < ALPHA and not one.p_corrected < ALPHA:
            parts.append(f"corrected {p_equals(one.p_corrected)}")
        elif one.confound and one.confound.may_explain:
            other, held = one.confound
            parts.append(
                f"with {other} held equal, {p_equals(held.p)}"
                if held
                else f"but it goes with {other}"
            )
        elif one.p_corrected < ALPHA <= one.p_by_rank:
            parts.append(f"by ranks {p_equals(one.p_by_rank)}")
        return "; ".join(parts)

    def measure(self, one: Comparison) -> str:
        if self.term.outcome == "typicality":
            return "the mean rating"
        verb = "choice" if self.term.outcome == "choices" else "rating"
        if one.kind == COINCIDENCE:
            return "the suspicious-coincidence effect" + " in ratings" * (verb == "rating")
        after = "one example" if one.kind == "one" else f"{one.kind} examples"
        return f"the {verb} of {OBJECTS[one.match]} after {after}"

    def value(self, one: Comparison, value: float) -> str:
        """A level's estimate."""
        is_rate = self.term.outcome == "choices" and one.kind != COINCIDENCE
        return percent(value) if is_rate and not self.term.covariate else self.points(value)

    def bounds(self, one: Comparison, level: Estimate) -> str:
        is_rate = self.term.outcome == "choices" and one.kind != COINCIDENCE
        ends = np.array([level.low, level.high])
        ends = ends.clip(0, 1) if is_rate and not self.term.covariate else ends
        return f"[{', '.join(self.value(one, end) for end in ends)}]" if defined(level.low) else ""

    def points(self, value: float) -> str:
        """A difference or slope, in percentage points or in points of the scale."""
        if self.term.outcome == "choices":
            value *= 100
        if self.term.covariate and defined(value) and value:
            return decimal(value, int(np.clip(1 - np.floor(np.log10(abs(value))), 1, 8)))
        return decimal(value, 1 if self.term.outcome == "choices" else 2)

    @property
    def unit(self) -> str:
        unit = "percentage points" if self.term.outcome == "choices" else "scale points"
        return unit + (
            f" for each unit of {self.term.covariate.name}" if self.term.covariate else ""
        )

    def statistic(self, one: Comparison) -> str:
        name, test = name_of_test(self.term, one), one.test
        if not defined(test.statistic):
            return name
        freedom = [str(one.contrasts)] * (one.contrasts > 1) + [f"{test.df:.1f}".removesuffix(".0")]
        return f"{name}({', '.join(freedom)}) = {decimal(test.statistic)}"

    def sentence(self, one: Comparison) -> str:
        measure, test = self.measure(one), one.test
        if np.isnan(test.p):
            return f"Nobody varied in {measure}, so {self.title} could not be tested there."
        details = f"{self.statistic(one)}, {p_equals(test.p)}"
        if test.p < ALPHA and p_value(one.p_corrected) != p_value(test.p):
            details += f", corrected {p_equals(one.p_corrected)}"
        if defined(test.low):
            details = f"95% interval {self.points(test.low)} to {self.points(test.high)}; {details}"
        claim = self._claim(one, measure)
        return " ".join(
            filter(
                None,
                [
                    f"{claim}: {self._estimates(one)} ({details}).",
                    self._afterword(one),
                    self._confound(one),
                ],
            )
        )

    def _claim(self, one: Comparison, measure: str) -> str:
        *firsts, last = (factor.name for factor in self.term.factors)
        if firsts:
            subject = f"The effect of {' × '.join(firsts)} on {measure}"
            verbs = ("depended on", "may depend on", "did not clearly depend on")
        else:
            subject = measure[0].upper() + measure[1:]
            verbs = ("differed by", "may differ by", "did not clearly differ by")
            if self.term.covariate:
                verbs = ("changed with", "may change with", "did not clearly change with")
        return f"{subject} {verbs[0 if one.differs else 1 if one.test.p < ALPHA else 2]} {last}"

    def _estimates(self, one: Comparison) -> str:
        difference = f"{self.points(one.test.difference)} {self.unit}"
        if len(one.estimates) == 1:
            return f"by {difference}"
        shown = one.estimates
        if len(shown) > _MOST_LISTED:
            shown = [pick(shown, key=lambda level: level.mean) for pick in (min, max)]
        each = [f"{self.value(one, level.mean)} for {_named(level)}" for level in shown]
        text = listing(each) if shown is one.estimates else f"from {each[0]} to {each[1]}"
        if self.term.covariate:
            text = f"slopes of {text}"
        if one.contrasts > 1:
            is_rate = self.value(one, 1).endswith("%")
            return text if is_rate else f"{text}, in {self.unit}"
        crossed = len(one.estimates) > 2
        return f"{text}, {'an interaction' if crossed else 'a difference'} of {difference}"

    def _confound(self, one: Comparison) -> str:
        if not one.confound:
            return ""
        other, test = one.confound
        if not test:
            return f"But it changes together with {other}, so either may be the cause."
        size = f"{self.points(test.difference)} points, " if defined(test.difference) else ""
        effect = "there is no clear effect" if one.confound.may_explain else "the effect remains"
        return (
            f"With {other} held equal, since it goes with {self.title} in these data, {effect} "
            f"({size}{p_equals(test.p)})."
        )

    def _afterword(self, one: Comparison) -> str:
        if one.confound and one.confound.may_explain:
            return ""
        if one.differs:
            return _clear_pairs(one)
        if one.p_corrected < ALPHA:
            return f"That rests on a few extreme values: by their ranks, {p_equals(one.p_by_rank)}."
        if one.test.p < ALPHA:
            return "That does not survive the correction for the number of tests."
        tests = [pair.test for pair in one.pairs] or [one.test]
        return self._ruled_out(tests, paired=bool(one.pairs))

    def _ruled_out(self, tests: list[Test], *, paired: bool) -> str:
        lows, highs = np.array([(test.low, test.high) for test in tests]).T
        if np.isnan(lows).any():
            return ""
        if paired:
            most = self.points(float(np.abs([lows, highs]).max()))
            return f"For the pairs tested, differences of over {most} {self.unit} are ruled out."
        low, high = self.points(lows[0]), self.points(highs[0])
        return f"The data rule out effects below {low} or above {high} {self.unit}."

    def _elsewhere(self, clear: list[Comparison]) -> str:
        if not clear:
            return ""
        return (
            f"With every test corrected for, {self.title} had a clear effect in "
            f"{count(len(clear), 'other cell')}: {listing(map(self.measure, clear), 4)}."
        )


def _clear_pairs(one: Comparison) -> str:
    clear = [pair.levels for pair in one.pairs if pair.p_corrected < ALPHA]
    if not clear:
        return ""
    if len(one.pairs) == len(one.estimates) - 1:  # Many levels are only set against the first.
        return f"These differ clearly from {clear[0][0]}: {listing(level for _, level in clear)}."
    return f"The clear differences are {listing(f'between {a} and {b}' for a, b in clear)}."


def _named(level: Estimate) -> str:
    return " with ".join(level.level)
