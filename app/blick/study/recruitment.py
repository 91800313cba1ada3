"""How participants arrive from a recruiting service, and what they take back to it."""

from collections.abc import Mapping
from typing import Annotated, Literal, Self
from urllib.parse import quote

from pydantic import Field, model_validator

from blick.study.section import Name, Section, matching

ID_PARAMETERS = {"prolific": "PROLIFIC_PID", "connect": "participantId", "sona": "survey_code"}
# Kept beside the recruiter's id, since the services ask for them in a dispute over payment.
SESSION_PARAMETERS = ("STUDY_ID", "SESSION_ID", "assignmentId", "projectId")
PROLIFIC_RETURN = "https://app.prolific.com/submissions/complete?cc="

_Address = Annotated[str, matching(r"(https?://\S+)?", "an address that starts with https://")]


class Outcome(Section):
    code: str = Field(
        "", description="The code to show. For Prolific it makes the return link too."
    )
    url: _Address = Field(
        "",
        description="The address to return to. `{id}` becomes the recruiter's id.",
    )


class Recruitment(Section):
    """Where participants come from, and what they take back."""

    service: Literal["link", "prolific", "sona", "connect"] = Field(
        "link", description="With a service, a link that lacks its id is turned away."
    )
    id_parameter: str = Field(
        "",
        description="The link's parameter that holds the participant's id, if it is not the "
        "service's usual one: `PROLIFIC_PID`, `survey_code` or `participantId`. A plain link "
        "accepts any of the three.",
    )
    keep_parameters: list[Name] = Field(
        [],
        max_length=20,
        description="Parameters of the link to keep as columns of `participants.csv`, such as a "
        "class's section.",
    )
    quiet_minutes: float = Field(
        30,
        gt=0,
        le=60 * 24 * 30,
        description="After this long without a sign of life, a person counts as dropped and their "
        "slot is handed out again.",
    )
    finished: Outcome = Field(Outcome(), description="Shown once the server holds every answer.")
    declined: Outcome = Field(
        Outcome(), description="For someone who does not consent. Anyone with the link can see it."
    )
    full: Outcome = Field(
        Outcome(),
        description="For someone who finds the study full. Anyone with the link can see it.",
    )

    @model_validator(mode="after")
    def _can_pay_and_leaks_nothing(self) -> Self:
        if self.service != "link" and not (self.finished.code or self.finished.url):
            raise ValueError(f"{self.service} needs a code or a url under [recruitment.finished]")
        if self.service == "sona" and "{id}" not in self.finished.url:
            raise ValueError("SONA's url under [recruitment.finished] must end in survey_code={id}")
        for early in (self.declined, self.full):
            if early.code and early.code == self.finished.code:
                raise ValueError("declined and full are public: give them codes of their own")
            if "credit_token=" in early.url:
                raise ValueError("declined and full are public: their url must not grant credit")
        if private := set(self.keep_parameters) & {*self.id_parameters(), *SESSION_PARAMETERS}:
            raise ValueError(f"keep_parameters would put {min(private)} into the data set")
        return self

    @property
    def replaces_dropouts(self) -> bool:
        """Whether the service counts places itself, and sends someone new when one is given up."""
        return self.service in ("prolific", "connect")

    def lacks_id(self, params: Mapping[str, str]) -> bool:
        return self.service != "link" and self.recruiter_id(params) is None

    def id_parameters(self) -> list[str]:
        if self.id_parameter:
            return [self.id_parameter]
        if self.service == "link":
            # A plain link pasted into a service should still count each person once.
            return list(ID_PARAMETERS.values())
        return [ID_PARAMETERS[self.service]]

    def recruiter_id(self, params: Mapping[str, str]) -> str | None:
        values = (params.get(name, "").strip() for name in self.id_parameters())
        return next((value for value in values if value and not _unfilled(value)), None)

    def outcome(
        self, name: Literal["finished", "declined", "full"], recruiter_id: str | None
    ) -> dict[str, str | None]:
        outcome: Outcome = getattr(self, name)
        url = outcome.url.replace("{id}", quote(recruiter_id or "", safe=""))
        if not url and outcome.code and self.service == "prolific":
            url = PROLIFIC_RETURN + quote(outcome.code, safe="")
        return {"code": outcome.code or None, "url": url or None}


def session_id(params: Mapping[str, str]) -> str | None:
    """Prolific's id of one submission."""
    value = params.get("SESSION_ID", "").strip()
    return value if value and not _unfilled(value) else None


def _unfilled(value: str) -> bool:
    """Prolific's and SONA's placeholders arrive as they are when a link is opened by hand."""
    return value.startswith("{{%") or value == "%SURVEY_CODE%"
