"""Does in a browser what a tutorial's numbered steps say.

`Reader.PHRASES` lists the wordings that it acts on. Any other words in bold must be on the page.
"""

import csv
import re
from collections.abc import Callable
from pathlib import Path
from typing import ClassVar

from playwright.sync_api import Locator, Page, expect

TUTORIALS = Path(__file__).parents[1] / "docs" / "tutorials"
SAMPLES = TUTORIALS / "samples"
BOLD, CODE = r"\*\*([^*]+)\*\*", r"`([^`]+)`"
IS_REPLACED = """() => !window.replaced?.isConnected && document.readyState == "complete"
    && !document.querySelector(".htmx-request, .htmx-settling, .htmx-swapping")"""
CHOICES = "(groups) => groups.map((one) => [...one.children].map((it) => it.textContent.trim()))"


def steps_of(tutorial: Path) -> list[str]:
    """Each numbered step on one line, with its indented lines and picture."""
    text = tutorial.read_text(encoding="utf-8")
    return [" ".join(step.split()) for step in re.findall(r"^\d+\. .*(?:\n+ +.*)*", text, re.M)]


class Reader:
    """Someone who has set their password in `own_tab`, and answers tasks by the answer key."""

    PHRASES: ClassVar[dict[str, str]] = {
        rf"press {BOLD} beside {BOLD}": "download",
        rf"press {BOLD}": "press",
        rf"open the {BOLD} tab": "open_tab",
        rf"choose {BOLD}": "choose",
        rf"leave {BOLD} chosen": "leave_chosen",
        rf"under {BOLD}, pick {CODE}": "pick_file",
        rf"under {BOLD}, type {CODE}(?: and {CODE}, each on its own line)?": "type",
        rf"open the link of {CODE} in a new tab": "open_personal_link",
        r"open the join link in a private window": "open_join_link",
        r"go back to your own tab": "go_back",
        r"answer (\d+|all the) tasks( wrongly| with the wrong)?": "answer",
        r"decide every conflict": "decide_conflicts",
        r"!\[.*?\]\((.+?)\)": "look",
        BOLD: "see",
    }

    def __init__(
        self,
        own_tab: Page,
        private_window: Callable[[], Page],
        on_picture: Callable[[Page, Path], None] = lambda page, path: None,
    ) -> None:
        self.own_tab = self.page = own_tab
        self.private_window, self.on_picture = private_window, on_picture
        self.downloads: list[Path] = []
        with (SAMPLES / "answer-key.csv").open(encoding="utf-8") as file:
            self.key = {row["text"]: row["answer"].split("|") for row in csv.DictReader(file)}

    def follow(self, tutorial: Path) -> None:
        for step in steps_of(tutorial):
            try:
                self._take(step)
            except Exception as error:
                error.add_note(f"{tutorial.name}, step {step}")
                error.add_note(f"The page says: {self.page.locator('body').inner_text()}")
                raise

    def _take(self, step: str) -> None:
        for found in re.finditer("|".join(self.PHRASES), step, re.I):
            for phrase, action in self.PHRASES.items():
                if said := re.fullmatch(phrase, found[0], re.I):
                    self.page.wait_for_load_state()
                    getattr(self, action)(*filter(None, said.groups()))
                    break

    def press(self, name: str) -> None:
        # A key's badge may stand before or after the name.
        named = re.compile(rf"^(\S |Enter )?{re.escape(name)}( \S| Enter)?$")
        buttons, links = (self.page.get_by_role(role, name=named) for role in ("button", "link"))
        control = buttons.or_(links).first
        if control.get_attribute("target") == "_blank":
            with self.page.expect_popup() as opened:
                control.click()
            self.page = opened.value
        elif ".csv" in (control.get_attribute("href") or ""):
            with self.page.expect_download() as download:
                control.click()
            self.downloads.append(download.value.path())
        else:
            self._and_wait(control, control.click)

    def download(self, file_format: str, row: str) -> None:
        self.press(f"{row} as {file_format}")

    def open_tab(self, name: str) -> None:
        tabs = self.page.get_by_role("navigation", name="Campaign")
        tabs.get_by_role("link", name=name, exact=True).click()

    def choose(self, label: str) -> None:
        self.page.get_by_role("radio", name=label).check()

    def leave_chosen(self, label: str) -> None:
        expect(self.page.get_by_role("radio", name=label)).to_be_checked()

    def pick_file(self, label: str, name: str) -> None:
        self._field(label).set_input_files(SAMPLES / name)

    def type(self, label: str, *lines: str) -> None:
        self._field(label).fill("\n".join(lines))

    def open_personal_link(self, name: str) -> None:
        link = self.page.get_by_label(f"Link of {name}").input_value()
        self.page = self.page.context.new_page()
        self.page.goto(link)

    def open_join_link(self) -> None:
        link = self.page.get_by_label("Join link").input_value()
        self.page = self.private_window()
        self.page.goto(link)

    def go_back(self) -> None:
        self.page = self.own_tab

    def answer(self, count: str, wrongly: str = "") -> None:
        if count.isdigit():
            for _ in range(int(count)):
                self._answer_one(bool(wrongly))
        else:
            while self.page.locator("#answer").count():
                self._answer_one(bool(wrongly))

    def decide_conflicts(self) -> None:
        while (form := self.page.locator("#decision")).count():
            right = re.compile(rf"\b({'|'.join(self._right_choices())})\b")
            form.get_by_role("radio", name=right).check()
            self.press("Save the decision")

    def look(self, picture: str) -> None:
        self.on_picture(self.page, (TUTORIALS / picture).resolve())

    def see(self, words: str) -> None:
        expect(self.page.get_by_text(words).filter(visible=True).first).to_be_visible()

    def _field(self, label: str) -> Locator:
        return self.page.get_by_label(re.compile(rf"^\s*{re.escape(label)}")).first

    def _right_choices(self) -> list[str]:
        return self.key[self.page.locator(".task-text").inner_text()]

    def _answer_one(self, wrongly: bool) -> None:
        """By keyboard. A wrong answer has another choice for the first question."""
        right, keys = self._right_choices(), []
        questions = self.page.locator(".choices, .options").evaluate_all(CHOICES)
        for number, choices in enumerate(questions):
            position = choices.index(right[number]) + (wrongly and number == 0)
            keys.append(str(position % len(choices) + 1))
        *picks, last = keys if len(keys) == 1 else [*keys, "Enter"]
        for key in picks:
            self.page.keyboard.press(key)
        self._and_wait(self.page.locator(".task-text"), lambda: self.page.keyboard.press(last))

    def _and_wait(self, part: Locator, act: Callable[[], None]) -> None:
        """Acts, and waits until `part` has been replaced, by htmx or with its whole page."""
        part.evaluate("(element) => { window.replaced = element }")
        act()
        self.page.wait_for_function(IS_REPLACED, polling=25)
