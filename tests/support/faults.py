"""Requests to a local server that stall, or are lost, repeated, delayed or reordered."""

import asyncio
import http.client
import json
import random
import socket
import threading
from collections import Counter
from contextlib import contextmanager

import aiohttp
from aiohttp import web

from tests.support.servers import free_port

MISHAPS = {"none": 10, "lose request": 1, "lose reply": 1, "repeat": 2, "delay": 2, "overtaken": 1}


def begin_request(visitor, path, framing, body=b""):
    """A socket on which a request has begun, and may never end."""
    link = socket.create_connection(("127.0.0.1", visitor.server.port), timeout=10)
    head = f"POST {path} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {visitor.token}\r\n"
    link.sendall(f"{head}{framing}\r\n\r\n".encode() + body)
    return link


def reply_on(link):
    reply = http.client.HTTPResponse(link)
    reply.begin()
    return reply.status, json.loads(reply.read())


class _Link:
    def __init__(self, target):
        self.target, self.rng, self.mishaps, self.late = target, random.Random(0), Counter(), []

    async def start(self, port):
        self.http = aiohttp.ClientSession(self.target)
        self.runner = web.ServerRunner(web.Server(self.relay))
        await self.runner.setup()
        await web.TCPSite(self.runner, "127.0.0.1", port).start()

    async def stop(self):
        await asyncio.gather(*self.late)
        await self.runner.cleanup()
        await self.http.close()

    async def relay(self, request):
        body, headers = await request.read(), {"Authorization": request.headers["Authorization"]}

        async def deliver(after=0):
            await asyncio.sleep(after)
            async with self.http.post(request.path, data=body, headers=headers) as reply:
                return web.Response(status=reply.status, body=await reply.read())

        [mishap] = self.rng.choices(list(MISHAPS), MISHAPS.values())
        self.mishaps[mishap] += 1
        match mishap:
            case "none":
                return await deliver()
            case "delay":
                return await deliver(after=0.1)
            case "repeat":
                return self.rng.choice(await asyncio.gather(deliver(), deliver()))
            case "lose reply":
                await deliver()
            case "overtaken":
                # It arrives after its own retry and the requests that follow that.
                self.late.append(asyncio.create_task(deliver(after=0.5)))
        request.transport.close()
        return web.Response()


@contextmanager
def unreliable_link(target):
    """Gives the link's address, and the count of each mishap so far."""
    link, port, loop = _Link(target), free_port(), asyncio.new_event_loop()
    loop.run_until_complete(link.start(port))
    thread = threading.Thread(target=loop.run_forever)
    thread.start()
    try:
        yield f"http://127.0.0.1:{port}", link.mishaps
    finally:
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.run_until_complete(link.stop())
        loop.close()
