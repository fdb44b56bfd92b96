"""A running server, and the way to connect to one."""

from collections.abc import Iterable
from os import PathLike
from typing import TYPE_CHECKING, Any, Self

from crowdsift.client.campaign import Campaign
from crowdsift.client.errors import LabError
from crowdsift.client.rows import Rows, codebook_rows, plain_options, plain_rows

if TYPE_CHECKING:
    from crowdsift.client.connection import Connection


def connect(url: str, token: str, *, progress: bool = True) -> "Lab":
    """Connects to a running crowdsift, and checks that it takes the token.

    `url` is the address of its home page. A token comes from the Server page, or from
    `crowdsift token create NAME`. With `progress`, long imports and lists show a bar.

        lab = crowdsift.connect("http://127.0.0.1:8350", os.environ["CROWDSIFT_TOKEN"])
        labels = lab.campaign("Reviews").labels()
    """
    from crowdsift.client.connection import Connection  # It loads httpx.

    connection = Connection(url, token, progress)
    try:
        connection.check()
    except LabError:
        connection.close()
        raise
    return Lab(connection)


class Lab:
    """A running server's campaigns. `crowdsift.connect` makes one."""

    def __init__(self, connection: "Connection") -> None:
        self._connection = connection

    def __repr__(self) -> str:
        return f"<Lab at {self._connection.url}>"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Closes the network connection. The server goes on."""
        self._connection.close()

    def campaigns(self) -> list[Campaign]:
        """All the campaigns."""
        return [Campaign(self._connection, row) for row in self._connection.rows("/campaigns")]

    def campaign(self, name: str) -> Campaign:
        """The campaign with this name."""
        if name and (found := self._connection.rows("/campaigns", name=name)):
            return Campaign(self._connection, found[0])
        raise LabError(f"There is no campaign called “{name}”. lab.campaigns() lists them.", 404)

    def create_campaign(
        self,
        name: str,
        tasks: Rows | None = None,
        *,
        choices: Iterable[Any] | None = None,
        codebook: Rows | str | PathLike[str] | None = None,
        answers_per_task: int | None = None,
        **options: Any,
    ) -> Campaign:
        """Makes a campaign that is open for answers, whole or not at all.

        Ask one question with `choices`, or several with a `codebook`, as rows or the path of a
        CSV file. Without `answers_per_task`, a task closes once its label is sure. `options` are
        the API's other fields, such as `instructions`, `show` and `team`.
        """
        asked = {"choices": choices, "answers_per_task": answers_per_task}
        body = plain_options(options | {k: v for k, v in asked.items() if v is not None})
        if tasks is not None:
            body["tasks"] = plain_rows(tasks, ["text"])
        if codebook is not None:
            body["codebook"] = codebook_rows(codebook)
        job = self._connection.send("POST", "/campaigns", {"name": name, **body})
        made = Campaign(self._connection, self._connection.get(f"/campaigns/{job['campaign_id']}"))
        made.notes = (job["result"] or {}).get("notes", [])
        return made
