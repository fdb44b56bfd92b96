"""The examples of docs/how-to/notebooks.md, run against a real server while people answer."""

import json
import re
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from real_server import wait_until
from web_bot import Bot

MANUAL = (Path(__file__).parents[2] / "docs/how-to/notebooks.md").read_text(encoding="utf-8")
LABELS = {"r1": "good", "r2": "bad", "r3": "good", "r4": "bad"}


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", MANUAL, re.DOTALL)


def answer_four(join_url, name):
    bot = Bot(join_url, name)
    assert "not your own" in bot.page.text
    if not bot.task:
        bot.press("Start")
    for _ in range(4):
        wait_until(lambda: bot.task or bot.reload().task, pause=0.1)
        wanted = "bad" if "dreadful" in bot.task.lower() else "good"
        buttons = bot.page.select("#answer button[name=choice]")
        bot.answer(next(button.text.strip() for button in buttons if wanted in button.text))


def test_a_study_from_start_to_end(server, monkeypatch, capsys):
    monkeypatch.setenv("CROWDSIFT_URL", server.url)
    monkeypatch.setenv("CROWDSIFT_TOKEN", server.command("token", "create", "n").stdout.strip())
    (first, *cells), notebook = blocks("python"), {}
    exec(first, notebook)
    link = capsys.readouterr().out.strip()

    with notebook["lab"], ThreadPoolExecutor() as threads:
        people = [threads.submit(answer_four, link, name) for name in ("Ann", "Ben")]

        class Impatient:
            """The example's clock, which ends its waiting if an annotator has failed."""

            def sleep(_):
                time.sleep(0.1)
                for person in people:
                    assert not person.done() or person.result() is None

        notebook["time"] = Impatient
        for cell in cells:
            exec(cell, notebook)
        predicted = notebook["campaign"].predictions()
        assert len(notebook["campaign"].tasks()) == 4

    assert {row["task"]: row["label"] for row in notebook["labels"]} == LABELS
    assert {row["task"]: row["label"] for row in predicted} == LABELS
    assert notebook["kept"].keys() == {(task, who) for task in LABELS for who in ("Ann", "Ben")}
    assert notebook["answers"] == []
    assert re.search("Record 2: .*“ugly”", capsys.readouterr().out)

    [commands] = [block for block in blocks("sh") if block.startswith("curl")]
    found, pulled = (
        json.loads(subprocess.check_output(["sh", "-c", line])) for line in commands.splitlines()
    )
    assert [row["id"] for row in found["rows"]] == [1]
    assert {row["task"]: row["label"] for row in pulled["rows"]} == LABELS
