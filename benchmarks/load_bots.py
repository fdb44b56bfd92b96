"""Annotators and an owner who use a real server's routes, as their browsers would."""

import re
import time
from collections.abc import Mapping
from html import unescape
from http.client import HTTPConnection
from random import Random
from typing import Any
from urllib.parse import urlencode, urlsplit

from load_codebooks import respond
from werkzeug.test import encode_multipart

CHOICES = ("negative", "neutral", "positive")
HIDDEN = re.compile(r'<input type="hidden" name="(\w+)" value="([^"]*)"')
QUESTION = re.compile(
    r'<fieldset id="question(\d+)" class="question (\w+)(.*?)</fieldset>', re.DOTALL
)
CHOICE = re.compile(r'name="q\d+" value="(\d+)"')


class Browser:
    def __init__(self, url: str) -> None:
        self._connection = HTTPConnection(urlsplit(url).netloc, timeout=120)
        self._cookie = ""
        self.visit(url)

    def visit(self, url: str, form: Mapping[str, Any] | None = None, **headers: str) -> float:
        """Requests a page.

        Returns the seconds that it took. Any error status ends the benchmark.
        """
        started, parts, body = time.perf_counter(), urlsplit(url), None
        if form is not None and "files" in form:
            boundary, body = encode_multipart(form)
            headers["Content-Type"] = f"multipart/form-data; boundary={boundary}"
        elif form is not None:
            body = urlencode(form, doseq=True).encode()
            headers["Content-Type"] = "application/x-www-form-urlencoded"
        self.path = parts.path + (f"?{parts.query}" if parts.query else "")
        headers["Cookie"] = self._cookie
        self._connection.request("GET" if form is None else "POST", self.path, body, headers)
        response = self._connection.getresponse()
        self.page = response.read().decode()
        self._cookie = response.getheader("Set-Cookie", self._cookie).partition(";")[0]
        if response.status >= 400:
            raise RuntimeError(f"{self.path} gave {response.status}: {self.page[-2000:]}")
        if onward := response.getheader("Location"):
            self.visit(onward)
        return time.perf_counter() - started

    def submit(self, to: str | None = None, /, **typed: Any) -> float:
        return self.visit(to or self.path, {"csrf_token": self.find(HIDDEN.pattern, 2), **typed})

    def find(self, pattern: str, group: int = 1) -> str:
        found = re.search(pattern, self.page, re.DOTALL)
        if found is None:
            raise RuntimeError(f"{self.path} lacks {pattern}: {self.page[-2000:]}")
        return unescape(found[group])


class Annotator(Browser):
    """A simulated annotator.

    Right four times in five, so that tasks close at different overlaps.
    """

    def __init__(self, join_url: str, name: str) -> None:
        super().__init__(join_url)
        self.random = Random(name)
        self.submit(name=name)
        self.waits: list[float] = []

    def answer(self) -> None:
        action = self.find(r'<form id="answer" action="([^"]+)"')
        choices = re.findall(r'<button name="choice" value="(\d+)"', self.page)
        choice = guess(int(self.find(r"Item (\d+):")), 0.8, self.random)
        form = dict(HIDDEN.findall(self.page)) | {"choice": choices[choice]}
        self.waits.append(self.visit(action, form, **{"HX-Request": "true"}))


class CodedAnnotator(Annotator):
    """An annotator of a campaign with a codebook, who fills in every input of the form.

    As a browser without scripts does, they send a follow-up even where it does not apply.
    """

    def answer(self) -> None:
        action = self.find(r'<form id="answer" action="([^"]+)"')
        task = int(self.find(r"Item (\d+):"))
        form = dict(HIDDEN.findall(self.page)) | {
            f"q{id}": respond(task, kind, CHOICE.findall(inputs), 0.8, self.random)
            for id, kind, inputs in QUESTION.findall(self.page)
        }
        self.waits.append(self.visit(action, form, **{"HX-Request": "true"}))
        if "at-fault" in self.page:
            raise RuntimeError(f"An answer was refused: {self.page[-2000:]}")


def guess(task: int, accuracy: float, random: Random) -> int:
    return (task + (0 if random.random() < accuracy else random.randint(1, 2))) % len(CHOICES)
