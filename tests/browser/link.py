"""The way between a browser and the app: under a path prefix, watched, and faulty on demand."""

import socket
import threading
import time
from contextlib import suppress
from functools import partial

from werkzeug.serving import WSGIRequestHandler, make_server
from werkzeug.test import EnvironBuilder
from werkzeug.wrappers import Request, Response

PREFIX = "/psychology/lab"


class _Quiet(WSGIRequestHandler):
    def log(self, *_):
        pass


class Link:
    """Set `fault` to a function of the request and of `deliver(body=None)`, which asks the app.

    It returns the response to send, or None to cut the connection.
    """

    def __init__(self, site):
        self.site, self.requests, self.responses = site, [], []
        self.mend()
        self._server = make_server("127.0.0.1", 0, self._app, True, request_handler=_Quiet)
        self.root = f"http://127.0.0.1:{self._server.port}{PREFIX}"
        self.url = f"{self.root}/s/{site.names[0]}"
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()

    def mend(self):
        self.fault = lambda request, deliver: deliver()

    def spoil(self, path, fault):
        """Applies the fault to the requests whose path holds this text."""
        self.fault = lambda request, deliver: (
            fault(request, deliver) if path in request.path else deliver()
        )

    def tokens(self):
        """The token of each call that the browser has made."""
        return [each.authorization.token for each in self.requests if each.authorization]

    def wait_until(self, condition):
        deadline = time.monotonic() + 30
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.02)

    def close(self):
        self._server.shutdown()

    def _app(self, environ, start_response):
        request = Request(environ)
        request.get_data()
        self.requests.append(request)
        if request.path.startswith(PREFIX):
            response = self.fault(request, partial(self._deliver, request))
        else:
            response = Response(status=404)
        if response is None:
            with suppress(OSError):
                environ["werkzeug.socket"].shutdown(socket.SHUT_RDWR)
            response = Response()
        self.responses.append(response)
        return response(environ, start_response)

    def _deliver(self, request, body=None):
        environ = EnvironBuilder(
            request.path.removeprefix(PREFIX),
            method=request.method,
            query_string=request.query_string.decode(),
            headers=[each for each in request.headers if each[0] != "Content-Length"],
            data=body or request.get_data(),
            environ_base={"REMOTE_ADDR": "127.0.0.1"},
        ).get_environ()
        return Response.from_app(self.site.client.application, environ, buffered=True)


def dropped(request, deliver):
    return None


def unavailable(request, deliver):
    return Response('{"error": "unavailable"}', 503, content_type="application/json")
