"""One campaign on a running server."""

import json
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from crowdsift.client.errors import LabError
from crowdsift.client.rows import Row, Rows, codebook_rows, plain_options, plain_rows, plain_value
from crowdsift.client.uploads import parts_of

if TYPE_CHECKING:
    from crowdsift.client.connection import Connection


class Answers(list[Row]):
    """A list of answers. Pass its `since` to the next call, to get only what came after."""

    since: str


class Campaign:
    """A campaign on a server. Each method asks the server, so its result is current.

    Rows go in as dicts or a data frame, with the columns that a file would have, and each call
    stores all of its rows or none. They come out as dicts with the exports' columns.
    """

    id: int
    name: str
    notes: Sequence[str] = ()  # From `create_campaign`: how the tasks were read.

    def __init__(self, connection: "Connection", described: Mapping[str, Any]) -> None:
        self._connection = connection
        self.id, self.name = described["id"], described["name"]
        self._path = f"/campaigns/{self.id}"

    def __repr__(self) -> str:
        return f"<Campaign {self.id}: {self.name}>"

    @property
    def join_url(self) -> str | None:
        """The link at which annotators join, or None with a read-only token."""
        link: str | None = self._connection.get(self._path)["join_url"]
        return link

    def settings(self) -> dict[str, Any]:
        """Every setting, by the name that `update` takes."""
        now = self._connection.get(self._path)
        return {**{key: now[key] for key in ("name", "state", "instructions")}, **now["settings"]}

    def update(self, **settings: Any) -> None:
        """Changes the settings given, such as `instructions`, `state` or `answers_per_task`."""
        self.name = self._connection.send("PATCH", self._path, plain_value(settings))["name"]

    def delete(self, name: str) -> None:
        """Deletes the campaign and its answers for good. Give its name to confirm."""
        self._connection.outcome(self._connection.request("DELETE", self._path, {"name": name}))

    def codebook(self) -> list[Row]:
        """The questions, with a row for each choice."""
        return self._rows("codebook")

    def set_codebook(self, rows: Rows | str | PathLike[str], **options: Any) -> list[str]:
        """Replaces the questions, and says what changed. A risky edit needs `confirm=True`."""
        body = {**plain_options(options), "rows": codebook_rows(rows)}
        return list(self._connection.send("PUT", f"{self._path}/codebook", body)["changes"])

    def add_tasks(self, rows: Rows, **options: Any) -> dict[str, Any]:
        """Adds tasks, and updates those whose `id` is there already. Returns what it counted."""
        return self._add("tasks", plain_rows(rows, ["text"]), options)

    def add_files(self, *paths: str | PathLike[str], **options: Any) -> dict[str, Any]:
        """Adds tasks from a table, images, audio, a zip or a folder. Returns what it counted."""
        query = plain_options(options)  # In a query, a list is one text.
        if isinstance(query.get("choices"), list):
            query["choices"] = json.dumps(query["choices"])
        if isinstance(query.get("show"), list):
            query["show"] = ",".join(query["show"])
        with parts_of([Path(path) for path in paths]) as files:
            sent = self._connection.request("POST", f"{self._path}/files", query, files=files)
        return _counts(self._connection.outcome(sent))

    def add_gold(self, rows: Rows) -> dict[str, Any]:
        """Gives tasks their known answers, as `task` and `gold`. Returns what it counted."""
        return self._add("gold", plain_rows(rows, ["task", "gold"]), {})

    def add_answers(self, rows: Rows, **options: Any) -> dict[str, Any]:
        """Adds people's answers, as `task`, `worker` and `label`. Returns what it counted."""
        return self._add("answers", plain_rows(rows, ["task", "worker", "label"]), options)

    def add_predictions(self, rows: Rows, **options: Any) -> dict[str, Any]:
        """Adds models' labels, as `task`, `model` and `label`. Returns what it counted."""
        return self._add("predictions", plain_rows(rows, ["task", "model", "label"]), options)

    def add_decisions(self, rows: Rows) -> dict[str, Any]:
        """Adjudicates tasks, as `task` and `label`. Returns what it counted."""
        body = {"rows": plain_rows(rows, ["task", "label"])}
        return dict(self._connection.send("POST", f"{self._path}/decisions", body))

    def add_annotators(self, names: Sequence[str]) -> list[Row]:
        """Adds people by name, to the team if there is one. Each row has a personal `link`."""
        body = plain_options({"names": [names] if isinstance(names, str) else names})
        return list(self._connection.send("POST", f"{self._path}/annotators", body)["rows"])

    def exclude(self, worker: str, excluded: bool = True) -> None:
        """Stops this annotator's answers from counting, or lets them count again."""
        found = [row["id"] for row in self.annotators() if row["worker"] == worker]
        if not found:
            raise LabError(f"Nobody here is called “{worker}”. annotators() lists them.", 404)
        body = {"excluded": plain_value(excluded)}
        self._connection.send("PATCH", f"{self._path}/annotators/{found[0]}", body)

    def tasks(self) -> list[Row]:
        """The tasks, in order."""
        return self._rows("tasks")

    def gold(self) -> list[Row]:
        """The known answers."""
        return self._rows("gold")

    def answers(self, since: str | None = None, *, pseudonyms: bool = False) -> Answers:
        """People's answers. With the `since` of an earlier result, those given or changed later."""
        answers = Answers()
        path = f"{self._path}/answers"
        for page in self._connection.pages(path, since=since, pseudonyms=pseudonyms):
            answers += page["rows"]
            answers.since = page["since"]
        return answers

    def predictions(self) -> list[Row]:
        """Every model's predictions."""
        return self._rows("predictions")

    def decisions(self) -> list[Row]:
        """The adjudications."""
        return self._rows("decisions")

    def annotators(self) -> list[Row]:
        """Each annotator's figures and, unless the token is read-only, their personal `link`."""
        return self._rows("annotators")

    def labels(self) -> list[Row]:
        """A row for each task, with its label and confidence, all as of one moment."""
        return self._rows("labels")

    def agreement(self, *, pairs: bool = False, round: int | None = None) -> list[Row]:
        """How far annotators agree on each question and choice, or with `pairs` two by two."""
        return self._connection.rows(f"{self._path}/agreement", pairs=pairs, round=round)

    def progress(self) -> dict[str, Any]:
        """The campaign's state, and its counts of tasks, answers and annotators."""
        return dict(self._connection.get(f"{self._path}/progress"))

    def media(self, task: str | int, name: str | None = None) -> bytes:
        """A task's image or audio. If it has several files, `name` says which."""
        query = {"task": str(task)} | ({} if name is None else {"name": name})
        return self._connection.request("GET", f"{self._path}/media", query).content

    def report(self) -> str:
        """The quality report, as one page of HTML."""
        return self._connection.request("GET", f"{self._path}/report").text

    def _rows(self, kind: str) -> list[Row]:
        return self._connection.rows(f"{self._path}/{kind}")

    def _add(self, kind: str, rows: list[Row], options: Mapping[str, Any]) -> dict[str, Any]:
        body = {**plain_options(options), "rows": rows}
        return _counts(self._connection.send("POST", f"{self._path}/{kind}", body))


def _counts(job: Mapping[str, Any]) -> dict[str, Any]:
    return {"message": job["message"], **(job["result"] or {})}
