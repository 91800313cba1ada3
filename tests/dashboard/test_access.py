"""Who gets in, and what a request must carry."""

import pytest
import sqlalchemy as sa

from blick.accounts import logins
from blick.accounts.passwords import add_account, remove_account, reset_password
from blick.storage.tables import metadata
from blick.web.config import ServerConfig
from blick.web.dashboard.app import create_dashboard
from blick.web.dashboard.login import LOGINS_PER_ADDRESS
from tests.dashboard.desk import PASSWORD, Desk, finisher

FIELDS = {"state": "closed", "target": "4", "reason": "any", "sure": "yes"}


def everything(site):
    with site.database.read() as connection:
        return [connection.execute(sa.select(table)).all() for table in metadata.sorted_tables]


def routes(site):
    """Every rule of the dashboard but the login's own, with real values filled in."""
    app = create_dashboard(ServerConfig(site.location, site.names), site.store)
    values = {"name": "children", "code": site.people()[0].code}
    values |= {"kind": "payments", "file": "payments.csv"}
    return [
        (method, rule.build({name: values.get(name, 1) for name in rule.arguments})[1])
        for rule in app.url_map.iter_rules()
        if rule.rule != "/login"
        for method in sorted(rule.methods)
    ]


def test_every_route_refuses_a_visitor_who_is_not_logged_in(desk):
    admin = desk("children")
    finisher(admin.site, params={"PROLIFIC_PID": "private-id"})
    assert "private-id" in admin.download("payments").text
    walk, before = routes(admin.site), everything(admin.site)
    assert ("GET", "/studies/children/downloads/payments/payments.csv") in walk

    visitor = Desk(admin.site)
    visitor.take_token()
    for method, path in walk:
        reply = visitor.open(method, path, data=FIELDS | {"csrf_token": visitor.token})
        assert reply.status_code == 302, (method, path)
        assert reply.location.partition("?")[0] == "/dashboard/login"
        assert "private-id" not in reply.text

    # A login alone changes nothing, and the same addresses do lead somewhere.
    for method, path in walk:
        if method == "POST":
            for token in ("", visitor.token):
                assert admin.post(path, **FIELDS, csrf_token=token).status_code == 400, path
    assert everything(admin.site) == before
    for method, path in walk:
        if method == "GET":
            assert "/login" not in (admin.get(path).location or ""), path


def test_a_login_needs_its_form_and_the_right_password(desk):
    visitor = Desk(desk("children").site)
    assert visitor.post("/login", name="admin", password=PASSWORD).status_code == 400
    wrong, unknown = visitor.log_in(password="admin"), visitor.log_in(name="nobody")
    assert wrong.status_code == unknown.status_code == 403
    assert not visitor.logged_in
    visitor.log_in(" Admin ", PASSWORD + " ")
    assert visitor.logged_in


def test_a_login_leads_back_to_the_page_and_never_elsewhere(desk):
    site = desk("children").site
    form = Desk(site).get("/studies/children/log").location.removeprefix("/dashboard")
    assert Desk(site).log_in(path=form).location == "/dashboard/studies/children/log"
    assert Desk(site).log_in(path="/login?next=//other.test").location == "/dashboard/other.test"


def test_guesses_are_counted_across_servers_and_lock_no_known_browser_out(
    desk, either_database, monkeypatch
):
    monkeypatch.setattr(logins, "MAX_ATTEMPTS", 2)
    one, other = desk("children", url=either_database), desk("children", url=either_database)
    guesses = [Desk(each.site).log_in(password="a guess").status_code for each in (one, other, one)]
    assert guesses == [403, 403, 429]
    assert Desk(other.site).log_in().status_code == 429

    one.post("/logout")
    assert one.log_in().status_code == 303
    other.site.wait(logins.ATTEMPT_MINUTES)
    assert Desk(other.site).log_in().status_code == 303


def test_one_address_cannot_keep_the_server_checking_passwords(desk, monkeypatch):
    site = desk("children").site
    monkeypatch.setattr(logins, "check_password_hash", lambda *_: False)
    visitor, allowed = Desk(site, "127.0.0.2"), LOGINS_PER_ADDRESS.amount
    statuses = [visitor.log_in(f"name{n}").status_code for n in range(allowed + 1)]
    assert statuses == [403] * allowed + [429]


def test_a_session_holds_on_every_server_until_it_is_ended(desk, site, either_database):
    admin = desk("children", url=either_database)
    database, elsewhere = admin.site.database, Desk(site("children", url=either_database))
    add_account(database, "colleague", PASSWORD)
    colleague = Desk(admin.site)
    colleague.log_in("colleague")

    elsewhere.client._cookies = dict(admin.client._cookies)
    assert elsewhere.logged_in
    admin.post("/logout")
    assert not elsewhere.logged_in

    admin.log_in()
    reset_password(database, "admin", "another long password")
    assert (admin.logged_in, colleague.logged_in) == (False, True)
    remove_account(database, "colleague")
    assert not colleague.logged_in

    assert admin.log_in().status_code == 403
    admin.log_in(password="another long password")
    assert admin.logged_in
    admin.site.wait(logins.SESSION_DAYS * 24 * 60)
    assert not admin.logged_in


def test_no_address_or_password_is_stored(desk):
    visitor = Desk(desk("children").site, "127.12.34.56")
    visitor.log_in(name="a password typed as a name")
    visitor.log_in()
    visitor.act("/state", state="paused")
    stored = str(everything(visitor.site))
    assert "paused the study" in stored
    for secret in ("127.12.34.56", PASSWORD, "typed as a name"):
        assert secret not in stored


@pytest.mark.parametrize("prefix", ["/lab", "/lab/"])
def test_behind_a_proxy_links_keep_its_prefix_and_cookies_are_secure(desk, prefix):
    admin = desk("children")
    finisher(admin.site)
    headers = {"X-Forwarded-Proto": "https", "X-Forwarded-Host": "uni.test"}
    admin.headers = headers | {"X-Forwarded-Prefix": prefix}

    cookie = Desk(admin.site, headers=admin.headers).get("/login").headers["Set-Cookie"]
    assert {"Secure", "HttpOnly", "SameSite=Lax", "Path=/lab/dashboard"} <= set(cookie.split("; "))
    person = f"/participants/{admin.site.people()[0].code}"
    for path in (
        "",
        "/participants",
        person,
        "/payments",
        "/report",
        "/downloads",
        "/log",
        "/projector",
    ):
        for _, _, link, _ in admin.page(path).iterlinks():
            assert link.startswith(("/lab/dashboard/", "/lab/static/", "/lab/assets/")), link
    overview = admin.page()
    assert overview.get_element_by_id("link").value == "https://uni.test/lab/s/children"
    assert "only on this computer" not in overview.text_content()
    assert admin.post(f"{admin.home}/preview").location.startswith("/lab/s/children#token=")

    admin.environ["REMOTE_ADDR"] = "192.0.2.1"
    assert admin.page().get_element_by_id("link").value == "http://localhost/s/children"


def test_pages_are_strict_and_participants_get_no_cookie(desk):
    admin = desk("children")
    for reply in (admin.get(admin.home), admin.get("/missing"), Desk(admin.site).get("/login")):
        policy = reply.headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy
        assert "frame-ancestors 'none'" in policy
        assert "unsafe" not in policy
        assert reply.headers["Cache-Control"] == "no-store"
    assert "Set-Cookie" not in admin.site.get("/s/children").headers
    assert admin.site.get("/").location == "./dashboard/"


def test_a_lost_database_is_explained_and_logs_nobody_out(desk, postgres, postgres_url):
    admin = desk("children", url=postgres_url)
    postgres.crash()
    try:
        reply = admin.get(admin.home)
    finally:
        postgres.start()
    assert reply.status_code == 503
    assert "The database is not available" in reply.text
    assert admin.logged_in
