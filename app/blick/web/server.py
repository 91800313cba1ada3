"""Running the production server.

The supervising process lives as long as the server, so it imports almost nothing: start-up runs
in a process of its own, and the app is loaded in the worker.
"""

import gc
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from functools import partial
from multiprocessing import get_context, parent_process
from typing import TypeVar

from granian import Granian
from granian.constants import HTTPModes, Interfaces
from granian.log import LogLevels

from blick.garbage import collect_seldom
from blick.storage.location import Location
from blick.web.config import Prepared, ServerConfig
from blick.web.hosting import check_disk_lasts
from blick_analysis.formats.errors import InputError

Result = TypeVar("Result")

CONNECTIONS = 8192
# For requests under way. One that is cut off was never acknowledged, so the page sends it again.
STOP_SECONDS = 3


def check_address(host: str, port: int) -> str:
    """The address to listen on. Granian would share a taken port with its owner, in silence."""
    try:
        family, *_, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
        socket.create_server(address[:2], family=family).close()
    except (OSError, UnicodeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise InputError(
            f"Cannot listen on {host}, port {port}: {cause}. Choose another --host or --port."
        ) from error
    return str(address[0])


def prepare_apart(location: Location, studies: tuple[str, ...], replace: bool) -> Prepared:
    return run_apart(partial(_prepare, location, studies, replace))


def run_apart(job: Callable[[], Result]) -> Result:
    """In a process of its own, so that the supervisor is not left holding the job's libraries."""
    with ProcessPoolExecutor(1, get_context("spawn"), collect_seldom) as apart:
        # The child inherits this, and so prints no traceback of its own on Ctrl+C.
        on_interrupt = signal.signal(signal.SIGINT, signal.SIG_IGN)
        outcome = apart.submit(job)
        signal.signal(signal.SIGINT, on_interrupt)
        return outcome.result()


def run(config: ServerConfig, address: str, port: int, on_ready: Callable[[], object]) -> None:
    """Serve until interrupted or terminated, then let the requests under way end."""
    server = Granian(
        "blick",
        address=address,
        port=port,
        interface=Interfaces.ASGINL,
        http=HTTPModes.http1,
        websockets=False,
        backlog=CONNECTIONS,
        backpressure=CONNECTIONS,
        respawn_failed_workers=True,
        workers_kill_timeout=STOP_SECONDS,
        log_level=LogLevels.error,
    )
    if sys.platform != "win32":
        _allow_many_connections()
        # Granian takes a hang-up for "reload", and would outlive its closed terminal.
        server.on_startup(partial(signal.signal, signal.SIGHUP, signal.getsignal(signal.SIGHUP)))
    threading.Thread(target=_when_listening, args=(address, port, on_ready), daemon=True).start()
    try:
        server.serve(target_loader=partial(_load_app, config), wrap_loader=False)
    except SystemExit:
        # On Windows, Ctrl+C ends the worker first, which Granian takes for a crash.
        if not server.interrupt_signal:
            raise
    finally:
        _put_away(config.location)


def _put_away(location: Location) -> None:
    from blick.storage.caretaker import put_away

    put_away(location)


def _allow_many_connections() -> None:
    """A class opens more connections than the usual limit on open files, 256 or 1024, allows."""
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = CONNECTIONS + 1024
    if 0 <= soft < wanted:  # No limit is -1.
        resource.setrlimit(resource.RLIMIT_NOFILE, (hard if 0 <= hard < wanted else wanted, hard))


def _when_listening(address: str, port: int, on_ready: Callable[[], object]) -> None:
    reachable = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)
    while True:
        with suppress(OSError):
            socket.create_connection((reachable, port), timeout=1).close()
            break
        time.sleep(0.02)
    on_ready()


def _prepare(location: Location, studies: tuple[str, ...], replace: bool) -> Prepared:
    from blick.storage.database import Database
    from blick.web.startup import prepare

    if file := Database(location).file:
        check_disk_lasts(file)
    return prepare(location, studies, replace)


def _load_app(config: ServerConfig) -> Callable[..., object]:
    # Until Granian takes over, Ctrl+C is the supervisor's to handle.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.disable()
    from blick.participation.runs import Store
    from blick.storage.caretaker import look_after
    from blick.storage.database import Database
    from blick.web.app import create_app
    from blick.web.gateway import Gateway

    threading.Thread(target=_stop_with_supervisor, daemon=True).start()
    store = Store(Database(config.location))
    look_after(store.database)
    gateway = Gateway(create_app(config, store), store)
    gc.freeze()  # Or each full collection would hold up every save while it walks the libraries.
    gc.enable()
    return gateway


def _stop_with_supervisor() -> None:
    """A worker that outlived a killed supervisor would keep the port from the next server."""
    if supervisor := parent_process():
        supervisor.join()
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(1)
        os._exit(1)
