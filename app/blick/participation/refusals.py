REASONS = {
    "bad_request": (400, "The request cannot be read."),
    "no_consent": (400, "Nothing is stored without consent."),
    "no_id": (400, "The link lacks the recruiter's id for this participant."),
    "bad_token": (401, "Send Authorization: Bearer and a token of 32 hexadecimal digits."),
    "paused": (403, "The study is paused."),
    "closed": (403, "The study has closed."),
    "full": (403, "The study has all the participants that it needs."),
    "duplicate": (
        403,
        "This id has already begun the study. Carry on in the browser where it began, "
        "or ask the researchers for a resume link.",
    ),
    "unknown_study": (404, "There is no study of this name here."),
    "unknown_token": (404, "This token has not enrolled."),
    "other_study": (409, "This token belongs to another study."),
    "outdated": (409, "The study's design has changed since this version. Ask for consent again."),
    "gone": (410, "This participant's answers have been deleted."),
    "too_large": (413, "The request is too large."),
    "rate_limited": (429, "Too many new participants from this address. Try again shortly."),
    "unavailable": (503, "The database is not available just now. Please try again shortly."),
    # Not 408, since the browser tries again after any 5xx.
    "incomplete": (503, "The request did not arrive whole in time. Please try again."),
}


class RefusalError(Exception):
    """A participant's call that cannot be granted, with the code that the browser acts on."""

    def __init__(self, code: str, detail: str = "") -> None:
        self.code = code
        self.status, message = REASONS[code]
        super().__init__(f"{message} {detail}".strip())
