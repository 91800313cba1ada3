"""Caddy as the installer sets it up, certified by Pebble, Let's Encrypt's test server."""

import json
import os
import ssl
import subprocess
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace

import urllib3

from tests.support.nginx import sign_own_certificate
from tests.support.programs import find_program, listening, wait_until
from tests.support.servers import free_port

INSTALLER = Path(__file__).parents[2] / "deploy" / "install.sh"


def installer(function, *arguments):
    """Calls one of the installer's functions."""
    command = ["bash", "-c", f'source "$1"; shift; {function} "$@"', "bash", INSTALLER, *arguments]
    subprocess.run(command, check=True)


@contextmanager
def caddy_before(server, root):
    """Gives the site's `url` and `plain_url`, a `tls` context with Pebble's root, and `logs()`."""
    acme, management, http, https = (free_port() for _ in range(4))
    installer("write_caddyfile", root, "localhost")
    folder, log = root / "etc/caddy", root / "log"
    trusts_pebble = sign_own_certificate(folder)
    settings = {
        "listenAddress": f"127.0.0.1:{acme}",
        "managementListenAddress": f"127.0.0.1:{management}",
        "certificate": "fullchain.pem",
        "privateKey": "privkey.pem",
        "httpPort": http,
        "tlsPort": https,
    }
    (folder / "pebble.json").write_text(json.dumps({"pebble": settings}))
    (folder / "options").mkdir()
    (folder / "options/test.caddy").write_text(
        "admin off\nskip_install_trust\n"
        f"default_bind 127.0.0.1\nhttp_port {http}\nhttps_port {https}"
    )
    # Left alone, Caddy would sign a certificate for localhost itself.
    issuer = f"tls {{\nca https://127.0.0.1:{acme}/dir\nca_root {folder}/fullchain.pem\n}}"
    caddyfile = folder / "Caddyfile"
    text = caddyfile.read_text().replace("localhost {", f"localhost {{\n{issuer}")
    caddyfile.write_text(text.replace(":8000", f":{server.port}").replace(" 10s", " 1s"))
    own = {"HOME": str(root), "XDG_DATA_HOME": str(root), "XDG_CONFIG_HOME": str(root)}
    prompt = {"PEBBLE_VA_NOSLEEP": "1", "PEBBLE_WFE_NONCEREJECT": "0"}
    options = {"cwd": folder, "env": os.environ | own | prompt}
    with ExitStack() as stack:
        pebble = [find_program("pebble"), "-config", "pebble.json"]
        stack.enter_context(listening(pebble, management, stdout=subprocess.DEVNULL, **options))
        stderr = stack.enter_context(log.open("w"))
        stack.enter_context(
            listening([find_program("caddy"), "run"], https, stderr=stderr, **options)
        )
        manager = urllib3.PoolManager(ssl_context=trusts_pebble)
        authority = manager.request("GET", f"https://127.0.0.1:{management}/roots/0").data.decode()
        tls, url = ssl.create_default_context(cadata=authority), f"https://localhost:{https}"
        wait_until(lambda: answers(url, tls))
        yield SimpleNamespace(
            url=url, plain_url=f"http://localhost:{http}", tls=tls, logs=log.read_text
        )


def answers(url, tls):
    with suppress(urllib3.exceptions.HTTPError):
        return urllib3.PoolManager(ssl_context=tls, retries=False).request("GET", f"{url}/health")
    return None
