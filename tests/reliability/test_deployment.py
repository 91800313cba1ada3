"""What the installer writes, and what a container or managed host tells blick."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import urllib3

from blick.web.hosting import is_on_volume
from tests.support.experimenter import Experimenter
from tests.support.pebble import INSTALLER, caddy_before, installer
from tests.support.programs import find_program
from tests.support.servers import Server, Visitor, free_port, run_blick

PASSWORD = "given by the host, 4 words"


def test_a_participant_finishes_over_https_and_nothing_about_them_is_logged(
    serve, tmp_path, monkeypatch
):
    monkeypatch.setenv("BLICK_FIRST_PASSWORD", PASSWORD)
    server = serve()
    with caddy_before(server, tmp_path) as site:
        server.url, server.http = site.url, urllib3.PoolManager(ssl_context=site.tls, retries=False)
        link = "/s/classic?PROLIFIC_PID=private"
        moved = server.http.request("GET", site.plain_url + link)
        assert moved.headers["Location"].startswith("https://localhost")
        assert server.http.request("GET", site.url + link).status == 200
        assert Visitor(server).finish()["completion"]

        experimenter = Experimenter(site.url, site.tls)
        assert experimenter.log_in(PASSWORD).startswith(f"{site.url}/dashboard/")
        assert [cookie.secure for cookie in experimenter.cookies.cookiejar] == [True]

        # A request that fails is what Caddy would log.
        server.kill()
        assert server.http.request("GET", site.url + link).status == 502
        assert "certificate obtained" in site.logs()
        assert "private" not in site.logs()
    assert PASSWORD not in server.output()


def test_systemd_accepts_the_units(tmp_path):
    installer(f"PROGRAM={sys.executable}; write_units", tmp_path)
    units = list((tmp_path / "etc/systemd/system").iterdir())
    command = [find_program("systemd-analyze"), "verify", *units]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (len(units), done.returncode) == (3, 0)
    assert "blick" not in done.stderr


@pytest.mark.parametrize("domain", ["", "https://lab.example.org", "10.0.0.5", "a.org {\n}"])
def test_the_installer_takes_only_a_domain_name(domain):
    stop_short = 'source "$1"; check_machine() { echo accepted; exit; }; main "$2" "$3"'
    command = ["bash", "-c", stop_short, "bash", INSTALLER]
    for name, said in ((domain, "Usage"), ("lab.example.org", "accepted")):
        done = subprocess.run(
            [*command, name, INSTALLER.parents[1]], capture_output=True, text=True
        )
        assert (done.stdout + done.stderr).startswith(said)


def test_a_managed_host_gives_the_port_and_the_database(postgres_url, tmp_path):
    server = Server(tmp_path / "data")
    server.arguments = []
    given = {
        "RENDER": "true",
        "RENDER_EXTERNAL_URL": "https://lab.example.org",
        "PORT": str(server.port),
        "BLICK_HOST": "127.0.0.1",
        "DATABASE_URL": postgres_url,
    }
    try:
        server.start(env=os.environ | given, cwd=tmp_path)
        assert Visitor(server).finish()["completion"]
    finally:
        server.kill()
    assert "Dashboard: https://lab.example.org/dashboard/" in server.output()
    assert list(tmp_path.iterdir()) == [server.log]
    # Off a host, that variable is another program's.
    done = run_blick("backup", "out", env=os.environ | {"DATABASE_URL": postgres_url}, cwd=tmp_path)
    assert "There is no database" in done.stderr


def test_a_container_refuses_a_disk_that_will_vanish():
    data = Path("/dev/shm") / f"blick-{free_port()}"
    arguments = ("serve", "--data", data, "--host", "127.0.0.1", "--port", free_port())
    done = run_blick(*arguments, env=os.environ | {"BLICK_CONTAINER": "1"})
    assert "every answer would be lost" in done.stderr
    assert not data.exists()


@pytest.mark.parametrize(
    ("mounts", "lasts"),
    [
        ("overlay / overlay", False),
        ("/dev/vda / ext4", False),
        ("/dev/vdb /my\\040data ext4", True),
        ("/dev/vdb /my ext4", False),
        ("/dev/vdb /my\\040data/blick-data/blick.db ext4", False),
        ("/dev/vdb /my\\040data ext4\ntmpfs /my\\040data/blick-data tmpfs", False),
    ],
)
def test_only_a_mounted_volume_lasts(mounts, lasts):
    assert is_on_volume(Path("/my data/blick-data/blick.db"), mounts) == lasts
