"""Logging in and out. Every other page is closed to visitors, without having to say so."""

import hmac
import secrets
from urllib.parse import quote

from flask import Blueprint, g, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue
from limits import RateLimitItemPerMinute

from blick.accounts import logins
from blick.accounts.passwords import account_name
from blick.web.dashboard.context import services

# Caps the work that one address can cause with many names. Held in memory only, for a minute.
LOGINS_PER_ADDRESS = RateLimitItemPerMinute(20)

blueprint = Blueprint("login", __name__)


def require_login() -> ResponseReturnValue | None:
    # The cookie holds only a token, so that logging out or a reset ends it on every server.
    token = session.get("login")
    g.account = token and logins.account_of(services().store.database, token)
    if g.account or request.endpoint in ("login.form", "login.log_in"):
        return None
    wanted = request.method == "GET" and request.path != "/"
    return redirect(url_for("login.form", next=request.path if wanted else None))


def secret_for(purpose: str) -> str:
    """32 hexadecimal digits that only this login can work out, and that are stored nowhere."""
    return hmac.digest(session["login"].encode(), purpose.encode(), "sha256")[:16].hex()


@blueprint.get("/login")
def form() -> ResponseReturnValue:
    if g.account:
        return redirect(url_for("studies.home"))
    return render_template("login.html", name="", problem=None)


@blueprint.post("/login")
def log_in() -> ResponseReturnValue:
    name = account_name(request.form.get("name", ""))

    def refuse(status: int, problem: str) -> ResponseReturnValue:
        return render_template("login.html", name=name, problem=problem), status

    if not services().limiter.hit(LOGINS_PER_ADDRESS, request.remote_addr or ""):
        return refuse(429, "Too many attempts. Wait a minute.")
    known_as, browser = session.get("browser", ("", ""))
    try:
        token = logins.log_in(
            services().store.database,
            name,
            request.form.get("password", ""),
            browser if known_as == name else "",
        )
    except logins.TooManyAttemptsError:
        wait = f"Wait up to {logins.ATTEMPT_MINUTES} minutes, or reset the password."
        return refuse(429, f"Too many attempts. {wait}")
    if token is None:
        return refuse(403, "The name or the password is wrong.")
    session.clear()
    session["login"] = token
    session["browser"], session.permanent = (name, secrets.token_hex(8)), True
    # Always under the dashboard's own path, so that a link cannot lead elsewhere.
    wanted = request.args.get("next", "").lstrip("/")
    return redirect(url_for("studies.home") + quote(wanted), 303)


@blueprint.post("/logout")
def log_out() -> ResponseReturnValue:
    logins.log_out(services().store.database, session.pop("login"))
    return redirect(url_for("login.form"), 303)
