"""The participant's page in Chromium, at 750 kbit/s and with round trips of 400 ms.

    python -m benchmarks.browser [consent] [run]

`consent` times first visits until the page takes a click, and exits with 1 over 1.8 s. `run` goes
through `classic` while packets are lost. It exits with 1 if the run moves over 1 MB, or if the 95th
percentile of all paints, or the median of any kind of step, is over 50 ms.
"""

import asyncio
import statistics
import sys
import tempfile
import threading
import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from random import Random

from tests.browser.participant import Participant, before_each_page
from tests.support.browsers import start_chromium
from tests.support.servers import Server

BITS_PER_SECOND = 750_000
ROUND_TRIP_S = 0.4
PACKET_BYTES = 1400
PACKET_LOSS = 0.02
CUT_SAVES = 0.1
# A brisk participant's time on a screen. It is all the time that pictures have to arrive.
LOOKING_S = {"page": 3.0, "show": 0.7, "choose": 1.0, "rate": 0.15}

CONSENT_LIMIT_S = 1.8
VISITS = 5
PAINT_LIMIT_MS = 50
VISIT_LIMIT_BYTES = 1_000_000

WHEN_READY = """
window.ready = new Promise((done) => new MutationObserver(() => {
  if (document.querySelector("main[data-ready] [data-action=agree]")) done(performance.now());
}).observe(document, { subtree: true, attributeFilter: ["data-ready"] }));
"""

# Two clocks, of which the later counts. The page's own tells when the next step's frame was made,
# including any wait for pictures. Chromium's Event Timing tells when the frame that follows an
# input reached the screen, in steps of 8 ms, and only if that took 16 ms or more.
STOPWATCH = """
window.paints = [];
window.presented = {};
let input = null, step = null;
for (const type of ["click", "keydown"]) {
  addEventListener(type, (event) => event.isTrusted && (input = event.timeStamp), true);
}
new PerformanceObserver((list) => {
  for (const entry of list.getEntries()) presented[entry.startTime] = entry.duration;
}).observe({ type: "event", durationThreshold: 16 });
new MutationObserver(() => {
  const node = document.querySelector("main[data-painted] > .screen");
  const { screen, step: now } = node?.dataset ?? {};
  if (now === undefined || now === step || screen === "loading") return;
  if (step !== null) paints.push([screen, input, performance.now() - input]);
  step = now;
}).observe(document, { subtree: true, attributeFilter: ["data-painted"] });
"""


class BadLink:
    """A TCP relay with one narrow, slow line each way. A lost packet holds up its connection
    until it would have been sent again, and some saves have their connection cut."""

    def __init__(self, port, loss=PACKET_LOSS):
        self.target, self.loss, self.bytes, self.cuts = port, loss, 0, 0
        self.random, self.busy_until = Random(0), defaultdict(float)
        loop = asyncio.new_event_loop()
        listener = loop.run_until_complete(asyncio.start_server(self.relay, "127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{listener.sockets[0].getsockname()[1]}"
        threading.Thread(target=loop.run_forever, daemon=True).start()

    async def relay(self, from_browser, to_browser):
        await asyncio.sleep(ROUND_TRIP_S)  # The handshake.
        from_server, to_server = await asyncio.open_connection("127.0.0.1", self.target)
        await asyncio.gather(
            self.carry("up", from_browser, to_server), self.carry("down", from_server, to_browser)
        )

    async def carry(self, direction, reader, writer):
        loop, arrival = asyncio.get_running_loop(), 0.0
        with suppress(ConnectionError):
            while packet := await reader.read(PACKET_BYTES):
                self.bytes += len(packet)
                if packet.startswith(b"POST /api/responses") and self.random.random() < CUT_SAVES:
                    self.cuts += 1
                    break
                start = max(loop.time(), self.busy_until[direction])
                self.busy_until[direction] = start + 8 * len(packet) / BITS_PER_SECOND
                resending = 2 * ROUND_TRIP_S * (self.random.random() < self.loss)
                due = self.busy_until[direction] + ROUND_TRIP_S / 2 + resending
                arrival = max(due, arrival + 1e-6)
                loop.call_at(arrival, lambda p=packet: writer.is_closing() or writer.write(p))
        loop.call_at(arrival + 1e-6, writer.close)


def consent(browser, server):
    """Each visit has a link of its own, and so no connection and nothing in the cache."""
    before_each_page(browser, WHEN_READY)

    def median_seconds(path, clock):
        times = []
        for _ in range(VISITS):
            browser.get(BadLink(server.port, loss=0).url + path)
            times.append(browser.execute_script(f"return {clock}") / 1000)
        return statistics.median(times)

    least = median_seconds("/health", "performance.getEntriesByType('navigation')[0].responseEnd")
    taken = median_seconds("/s/classic", "ready")
    print(f"Consent can be given after {taken:.2f} s: {taken / least:.2f} times the", end=" ")
    print(f"{least:.2f} s that the shortest reply takes on this link.\n")
    return taken > CONSENT_LIMIT_S


def take_part(browser, link):
    before_each_page(browser, STOPWATCH)
    person = Participant(browser, f"{link.url}/s/classic")
    person.agree().answer_until("rate", lambda screen: time.sleep(LOOKING_S[screen.name]))
    first_visit = link.bytes
    person.answer_until("finished", lambda screen: time.sleep(LOOKING_S.get(screen.name, 0)))
    presented = {float(start): ms for start, ms in person.run("return presented").items()}
    paints = defaultdict(list)
    for screen, start, ms in person.run("return paints"):
        paints[screen].append(max(ms, presented.get(start, 0)))
    return first_visit, paints


def run(browser, server):
    link = BadLink(server.port)
    first_visit, paints = take_part(browser, link)
    print(f"Moved, both ways with headers: {first_visit / 1000:.0f} kB with every picture loaded,")
    print(f"{link.bytes / 1000:.0f} kB by the end screen. {link.cuts} saves were cut off.\n")
    print(f"{'Answer to paint, ms':<20}{'steps':>7}{'median':>8}{'p95':>6}{'worst':>7}{'over':>6}")
    paints["all"] = [ms for each in paints.values() for ms in each]
    for screen, times in paints.items():
        p95 = statistics.quantiles(times, n=20, method="inclusive")[-1]
        over = sum(ms > PAINT_LIMIT_MS for ms in times)
        figures = f"{statistics.median(times):>8.0f}{p95:>6.0f}{max(times):>7.0f}{over:>6}"
        print(f"{screen:<20}{len(times):>7}{figures}")
    medians = [statistics.median(times) for times in paints.values()]
    return max(p95, *medians) > PAINT_LIMIT_MS or link.bytes > VISIT_LIMIT_BYTES


def main():
    parts = [each for each in (consent, run) if each.__name__ in sys.argv or not sys.argv[1:]]
    with tempfile.TemporaryDirectory() as folder, start_chromium() as browser:
        server = Server(Path(folder) / "data", ["classic"]).start()
        try:
            return max(part(browser, server) for part in parts)
        finally:
            server.kill()


if __name__ == "__main__":
    sys.exit(main())
