"""An annotator who talks to a real server as htmx does."""

from urllib.parse import urlencode, urljoin
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

from bs4 import BeautifulSoup
from lab import fields_of


class Bot:
    def __init__(self, join_url, name):
        self._opener = build_opener(ProxyHandler({}), HTTPCookieProcessor())
        self.url = join_url
        self._fetch(join_url)
        self.url = self._fetch(join_url, fields_of(self.page.form) | {"name": name})

    def _fetch(self, url, data=None, headers=None):
        body = urlencode(data, doseq=True).encode() if data else None
        request = Request(urljoin(self.url, url), body, headers or {})
        with self._opener.open(request, timeout=60) as response:
            self.page = BeautifulSoup(response.read(), "html.parser")
            return response.url

    @property
    def task(self):
        shown = self.page.select_one("#answer .task-text")
        return shown and shown.text

    def answer(self, choice):
        form = self.page.select_one("form#answer")
        data = fields_of(form) | {"choice": form.find("button", string=choice)["value"]}
        self._fetch(form["action"], data, {"HX-Request": "true"})

    def reload(self):
        self._fetch(self.url)
