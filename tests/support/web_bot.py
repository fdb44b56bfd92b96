"""People who talk to a real server as their browsers would."""

from io import BytesIO
from urllib.parse import urlencode, urljoin
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

from bs4 import BeautifulSoup
from lab import PASSWORD, fields_of
from werkzeug.datastructures import FileStorage, MultiDict
from werkzeug.test import encode_multipart

HTMX = {"HX-Request": "true"}


class Browser:
    def __init__(self, url):
        self._opener = build_opener(ProxyHandler({}), HTTPCookieProcessor())
        self.url = url
        self.open(url)

    def open(self, url, body=None, headers=None):
        request = Request(urljoin(self.url, url), body, headers or {})
        with self._opener.open(request, timeout=60) as response:
            self.page = BeautifulSoup(response.read(), "html.parser")
            if headers != HTMX:
                self.url = response.url
        return self

    def press(self, words, **typed):
        button = next(b for b in self.page.select("button") if b.text.strip() == words)
        form = button.find_parent("form")
        own = {button["name"]: button["value"]} if button.has_attr("name") else {}
        body = urlencode(fields_of(form) | own | typed, doseq=True).encode()
        return self.open(form.get("action", ""), body, HTMX if form.has_attr("hx-post") else None)

    def reload(self):
        return self.open(self.url)


class Bot(Browser):
    def __init__(self, join_url, name):
        super().__init__(join_url)
        self.press("Join", name=name)

    @property
    def task(self):
        shown = self.page.select_one("#answer .task-text")
        return shown and shown.text

    answer = Browser.press


class OwnerBot(Browser):
    def __init__(self, url):
        super().__init__(url)
        self.press("Log in", password=PASSWORD)

    def upload(self, name, content):
        form = fields_of(self.page.select_one("form[enctype]"))
        boundary, body = encode_multipart(
            MultiDict(form | {"files": FileStorage(BytesIO(content), name)})
        )
        return self.open("", body, {"Content-Type": f"multipart/form-data; boundary={boundary}"})
