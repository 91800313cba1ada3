"""nginx on this machine, with the configuration that docs/server.md gives."""

import re
import socket
import ssl
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

from tests.support.programs import find_program
from tests.support.servers import free_port

MANUAL = Path(__file__).parents[2] / "docs" / "server.md"
# Both logs are on, as in a distribution's own file, so that the site has to turn them off.
SURROUNDINGS = """
daemon off;
master_process off;
pid pid;
error_log error.log;
events {{}}
http {{
    access_log access.log;
    client_body_temp_path temp;
    proxy_temp_path temp;
    fastcgi_temp_path temp;
    scgi_temp_path temp;
    uwsgi_temp_path temp;
    {site}
}}
"""


def documented_site(servers, prefix, port, folder):
    [site] = re.findall(r"(?s)```nginx\n(.*?)```", MANUAL.read_text(encoding="utf-8"))
    [upstream] = re.findall(r"server 127.0.0.1:8000.*;", site)
    changes = {
        upstream: "".join(upstream.replace("8000", str(each.port)) for each in servers),
        "listen 80 ": f"listen 127.0.0.1:{free_port()} ",
        "listen 443 ": f"listen 127.0.0.1:{port} ",
        "/etc/letsencrypt/live/lab.example.org": str(folder),
        "location / {\n": f"location {prefix}/ {{\n",
        'X-Forwarded-Prefix ""': f'X-Forwarded-Prefix "{prefix}"',
    }
    for old, new in changes.items():
        assert old in site
        site = site.replace(old, new)
    return site


def sign_own_certificate(folder):
    request = "req -x509 -newkey rsa:2048 -nodes -keyout privkey.pem -out fullchain.pem"
    names = "-subj /CN=blick -addext subjectAltName=IP:127.0.0.1"
    command = [find_program("openssl"), *request.split(), *names.split()]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return ssl.create_default_context(cafile=folder / "fullchain.pem")


@contextmanager
def nginx_before(servers, prefix=""):
    """Gives the site's `url`, a `tls` context that trusts it, and `logs()`."""
    nginx, port = find_program("nginx", "/usr/sbin"), free_port()
    with TemporaryDirectory(prefix="blick-nginx-") as name:
        folder = Path(name)
        tls, site = sign_own_certificate(folder), documented_site(servers, prefix, port, folder)
        (folder / "nginx.conf").write_text(SURROUNDINGS.format(site=site), encoding="utf-8")

        def logs():
            return "".join(log.read_text(encoding="utf-8") for log in folder.glob("*.log"))

        command = [nginx, "-p", folder, "-c", "nginx.conf", "-e", "error.log"]
        with subprocess.Popen(command) as process:
            try:
                while not is_listening(port):
                    assert process.poll() is None, logs()
                    time.sleep(0.02)
                yield SimpleNamespace(url=f"https://127.0.0.1:{port}{prefix}", tls=tls, logs=logs)
            finally:
                process.terminate()


def is_listening(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True
    return False
