"""Two servers on one PostgreSQL, behind nginx on HTTPS and under a path prefix."""

import json
import time
from collections import Counter

from tests.support.crowd import Traffic, rows_of
from tests.support.experimenter import Experimenter, first_password
from tests.support.nginx import nginx_before

STUDY = "order-effects"


def test_participants_and_logins_carry_on_when_either_server_is_killed(
    serve, postgres_url, tmp_path
):
    # Neither waits for the other, so both find the database empty.
    servers = [serve(STUDY, database=postgres_url, wait=False) for _ in range(2)]
    first, second = (server.wait() for server in servers)
    with nginx_before(servers, "/lab/words") as site:
        experimenter, home = Experimenter(site.url, site.tls), f"/dashboard/studies/{STUDY}"
        assert experimenter.log_in(first_password(*servers)).startswith(f"{site.url}/dashboard/")
        [cookie] = experimenter.cookies.cookiejar
        assert (cookie.secure, cookie.path) == (True, "/lab/words/dashboard")

        with Traffic(site.url, 24, STUDY, batch=4, people=72, tls=site.tls) as crowd:
            crowd.wait_for_saves(300)
            first.kill()
            assert crowd.ledger.finished < 72
            assert experimenter.page(home).base_url == site.url + home
            crowd.wait_until(lambda ledger: ledger.finished == 72)
        first.start()
        time.sleep(2)  # Until nginx tries the first again.
        second.kill()
        assert f"{site.url}/s/{STUDY}".encode() in experimenter.fetch(site.url + home)[1]

        for path in (f"/s/{STUDY}?PROLIFIC_PID=private", home):
            page = experimenter.page(path)
            links = page.xpath("//link/@href | //script/@src")
            assert links
            assert all(experimenter.fetch(link)[1] for link in links)
        assert site.logs() == ""

    export = first.export(tmp_path / "export")
    assert crowd.ledger.faults_in(export) == {}
    people = list(rows_of(export / "participants.csv"))
    assert sorted(int(person["slot"]) for person in people) == list(range(72))
    assert list(Counter((p["order"], p["timing"]) for p in people).values()) == [18] * 4
    assert len(json.loads((export / "study.json").read_bytes())["versions"]) == 1
    assert "Traceback" not in first.output() + second.output()
