"""An experimenter at a real server's dashboard, with cookies and redirects but no browser."""

import re
import time
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, HTTPSHandler, ProxyHandler, build_opener

import lxml.html


def first_password(*servers):
    [password] = re.findall(r"Password: (\S+)", "".join(server.output() for server in servers))
    return password


class Experimenter:
    def __init__(self, url, tls=None):
        self.url, self.cookies = url, HTTPCookieProcessor()
        self.opener = build_opener(ProxyHandler({}), HTTPSHandler(context=tls), self.cookies)

    def fetch(self, url, fields=None):
        """The address that the request ended at, and the content."""
        assert url.startswith(self.url), f"{url} is outside the site"
        with self.opener.open(url, fields and urlencode(fields).encode(), timeout=30) as reply:
            return reply.url, reply.read()

    def page(self, path):
        url, content = self.fetch(self.url + path)
        page = lxml.html.fromstring(content, base_url=url)
        page.make_links_absolute()
        return page

    def submit(self, page, path, **fields):
        token = page.xpath("//input[@name='csrf_token']/@value")[0]
        return self.fetch(self.url + path, {"csrf_token": token} | fields)[0]

    def log_in(self, password):
        page = self.page("/dashboard/")
        return self.submit(page, "/dashboard/login", name="admin", password=password)

    def download(self, study, kind):
        path = f"/dashboard/studies/{study}/downloads"
        self.submit(self.page(path), f"{path}/{kind}")
        deadline = time.monotonic() + 240
        while (job := self.page(path).get_element_by_id(f"{kind}-job")).xpath(".//progress"):
            assert time.monotonic() < deadline, job.text_content()
            time.sleep(0.5)
        assert job.xpath(".//a"), job.text_content()
        return self.fetch(job.xpath(".//a/@href")[0])[1]
