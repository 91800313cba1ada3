"""The report's section on naming and typicality."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd

from blick_analysis.dataset.loading import Dataset
from blick_analysis.formats.wording import count, decimal, listing, percent
from blick_analysis.norming.names import ARTICLES, name_agreement
from blick_analysis.norming.typicality import SCALE, mean_ratings

if TYPE_CHECKING:
    from matplotlib.figure import Figure

GOOD_AGREEMENT = 0.8
FEW_ANSWERS = 20
_MOST_TOLD = 3


@dataclass(frozen=True, eq=False)
class Norming:
    """`naming` and `typicality` have a row for each prompt and object. Either may be empty."""

    dataset: Dataset
    naming: pd.DataFrame
    typicality: pd.DataFrame
    language: str

    anchor = "norming"
    title = "Norming"
    template = "report/norming.html"

    @property
    def by_prompt(self) -> list[pd.DataFrame]:
        """The naming table's parts, each with the best agreed picture first."""
        ranked = self.naming.sort_values(["prompt", "share", "h"], ascending=[True, False, True])
        return [table for _, table in ranked.groupby("prompt")]

    @property
    def by_scale(self) -> list[pd.DataFrame]:
        return [table for _, table in self.typicality.groupby(SCALE)]

    @property
    def findings(self) -> list[str]:
        prompts = self.by_prompt
        sentences = [_naming(table, quoted=len(prompts) > 1) for table in prompts[:_MOST_TOLD]]
        sentences += [_typicality(table) for table in self.by_scale[:_MOST_TOLD]]
        if untold := len(prompts[_MOST_TOLD:]) + len(self.by_scale[_MOST_TOLD:]):
            sentences.append(f"The section on norming has {count(untold, 'more question')}.")
        return sentences

    @property
    def cautions(self) -> list[str]:
        return list(self._cautions())

    @property
    def method(self) -> str:
        articles = "leading articles, " if self.language in ARTICLES else ""
        naming = (
            f"Typed names were compared without regard to {articles}letter case, spaces, hyphens "
            "and surrounding punctuation; spelling was not corrected. Name agreement is the share "
            "of participants who gave a picture's commonest name, and H is the entropy of its "
            "names in bits (Snodgrass & Vanderwart, 1980)."
        )
        rating = "Each picture's ratings were averaged over participants, with a 95% t interval."
        return " ".join([naming] * bool(len(self.naming)) + [rating] * bool(len(self.typicality)))

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        tables = {"name_agreement": self.naming, "typicality": self.typicality}
        return {name: table for name, table in tables.items() if len(table)}

    def figures(self) -> dict[str, "Figure"]:
        from blick_analysis.norming.figures import draw

        return draw(self.by_prompt, self.by_scale, self.dataset)

    def to_json(self) -> dict[str, Any]:
        return {"norming": {name: table.to_dict("records") for name, table in self.tables.items()}}

    def _cautions(self) -> Iterator[str]:
        for table, what in ((self.naming, "names"), (self.typicality, "ratings")):
            if few := table.loc[table["n"] < FEW_ANSWERS, "object"].nunique():
                yield (
                    f"The norms of {count(few, 'picture')} rest on fewer than {FEW_ANSWERS} "
                    f"people's {what}, and may change much with more."
                )


def norming_of(dataset: Dataset) -> Norming | None:
    """From the analysed answers to trials without examples, if there are any."""
    typed, rated = map(_without_examples, (dataset.typed_answers, dataset.scale_ratings))
    if typed.empty and rated.empty:
        return None
    language = _language(dataset.study)
    naming, typicality = name_agreement(typed, language), mean_ratings(rated)
    return Norming(dataset, naming, typicality, language) if len(naming) + len(typicality) else None


def _without_examples(table: pd.DataFrame) -> pd.DataFrame:
    rows = table[table["examples"] == ""]
    prompts = rows["prompt"].astype(str) if "prompt" in rows else ""
    return rows.assign(prompt=prompts, object=rows["object"].astype(str))


def _language(study: dict[str, Any]) -> str:
    """That of the latest version. A data set that names none is taken to be in English."""
    settings = (study.get("versions") or [{}])[-1].get("settings")
    tag = settings.get("language", "en") if isinstance(settings, dict) else "en"
    return str(tag).lower().partition("-")[0]


def _naming(table: pd.DataFrame, *, quoted: bool) -> str:
    good, last = (table["share"] >= GOOD_AGREEMENT).sum(), table.iloc[-1]
    lowest = table[table["share"] == last["share"]]["object"]
    sentence = (
        f"{f'For “{last.prompt}”, name' if quoted else 'Name'} agreement averaged "
        f"{percent(table['share'].mean())} (H = {decimal(table['h'].mean())} bits), and was "
        f"{percent(GOOD_AGREEMENT)} or more for {good:,} of {count(len(table), 'picture')}."
    )
    if len(lowest) == len(table):
        return sentence
    return f"{sentence} It was lowest, at {percent(last['share'])}, for {listing(lowest, 4)}."


def _typicality(table: pd.DataFrame) -> str:
    first = table.iloc[0]
    ends = [
        f"{decimal(mean)} ({listing(table['object'][table['mean'] == mean], 3)})"
        for mean in dict.fromkeys([table["mean"].min(), table["mean"].max()])
    ]
    about = f"For “{first['prompt']}”, on" if first["prompt"] else "On"
    span = f"mean ratings ran from {' to '.join(ends)}" if ends[1:] else f"the mean was {ends[0]}"
    return f"{about} a scale of 1 to {first['points']}, {span}."
