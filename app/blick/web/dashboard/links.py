"""The addresses that an experimenter hands out."""

import io
from contextlib import suppress
from functools import lru_cache
from ipaddress import ip_address
from urllib.parse import quote, urlsplit

from flask import request

from blick.study.definition import Study
from blick.web.config import DASHBOARD

# What each service replaces with a participant's id. Connect adds its parameters by itself.
PLACEHOLDERS = {
    "prolific": "{{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}",
    "sona": "%SURVEY_CODE%",
}


def site_path(path: str) -> str:
    """A path outside the dashboard, under the same proxy's prefix."""
    return f"{request.script_root.removesuffix(DASHBOARD)}/{quote(path)}"


def study_url(name: str, token: str | None = None) -> str:
    url = request.host_url.rstrip("/") + site_path(f"s/{name}")
    return f"{url}#token={token}" if token else url


def recruiting_url(study: Study) -> str:
    recruitment, url = study.settings.recruitment, study_url(study.name)
    if placeholder := PLACEHOLDERS.get(recruitment.service):
        return f"{url}?{quote(recruitment.id_parameters()[0])}={placeholder}"
    return url


def only_this_computer() -> bool:
    """Whether links point at an address that means "myself" to whichever device opens them."""
    host = urlsplit(request.host_url).hostname or ""
    with suppress(ValueError):
        return ip_address(host).is_loopback or ip_address(host).is_unspecified
    return f".{host}".endswith(".localhost")


@lru_cache(maxsize=16)
def qr_code(url: str) -> bytes:
    import segno

    svg = io.BytesIO()
    segno.make_qr(url, error="m").save(svg, kind="svg", scale=10, light="#fff")
    return svg.getvalue()
