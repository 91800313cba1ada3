"""nginx on this machine, with the configuration that docs/server.md gives."""

import re
import ssl
import subprocess
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

from tests.support.programs import find_program, listening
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
    upstream = "".join(f"server 127.0.0.1:{each.port} fail_timeout=1s;" for each in servers)
    changes = {"/words": prefix, "http://127.0.0.1:8000": "http://blick"}
    for old, new in changes.items():
        assert old in site
        site = site.replace(old, new)
    return f"""
        upstream blick {{ {upstream} }}
        server {{
            listen 127.0.0.1:{port} ssl;
            ssl_certificate {folder}/fullchain.pem;
            ssl_certificate_key {folder}/privkey.pem;
            {site}
        }}"""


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
        with listening(command, port):
            yield SimpleNamespace(url=f"https://127.0.0.1:{port}{prefix}", tls=tls, logs=logs)
