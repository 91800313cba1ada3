"""The editor's work never stands in a participant's way."""

import socket
from concurrent.futures import ThreadPoolExecutor, as_completed
from itertools import islice
from urllib.error import HTTPError
from urllib.request import Request

import psutil

from blick.editing.helpers import MAX_WAITING
from blick.web.gateway import THREADS
from tests.support.experimenter import Experimenter, first_password
from tests.support.servers import Visitor


def test_people_take_part_while_checks_and_an_upload_hang(serve):
    server = serve()
    me = Experimenter(server.url)
    me.log_in(first_password(server))
    [token] = me.page("/dashboard/editor/").xpath("//meta[@name='csrf-token']/@content")

    def check():
        try:
            url = f"{server.url}/dashboard/editor/studies/classic/checks?version=1"
            return me.opener.open(Request(url), timeout=120).status
        except HTTPError as error:
            return error.code

    def helpers():
        return [each for each in server.processes()[1:] if each.ppid() != server.process.pid]

    with ThreadPoolExecutor(2 * THREADS) as pool:
        while len(helpers()) < 2:
            assert list(pool.map(lambda _: check(), range(2))) == [200, 200]
        for each in helpers():
            each.suspend()
        checks = as_completed([pool.submit(check) for _ in range(2 * THREADS)])
        turned_away = [each.result() for each in islice(checks, 2 * THREADS - MAX_WAITING)]
        with socket.create_connection(("127.0.0.1", server.port)) as upload:
            [cookie] = me.cookies.cookiejar
            upload.sendall(
                f"POST /dashboard/editor/?name=a&from=zip HTTP/1.1\r\nHost: 127.0.0.1\r\n"
                f"Cookie: {cookie.name}={cookie.value}\r\nX-CSRFToken: {token}\r\n"
                "Content-Length: 50000000\r\n\r\nPK".encode()
            )
            assert Visitor(server).finish()["completion"]
        for each in helpers():
            each.resume()
        assert (set(turned_away), {each.result() for each in checks}) == ({503}, {200})

    # A helper that dies costs one reply, and is replaced.
    helpers()[0].kill()
    assert 200 in (check(), check(), check())
    left = helpers()
    server.process.terminate()
    assert server.process.wait() == 0
    assert not any(psutil.pid_exists(each.pid) for each in left)
