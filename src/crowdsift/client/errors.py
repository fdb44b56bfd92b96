"""What the client raises."""

from collections.abc import Mapping, Sequence


class LabError(Exception):
    """The server refused a request, or could not be reached. The message says what to do.

    `status` is the HTTP status, or None without a reply or if a long job failed. `problems` has a
    sentence for each bad row, and `fields` one for each bad setting, by its name.
    """

    def __init__(
        self,
        message: str,
        status: int | None = None,
        problems: Sequence[str] = (),
        fields: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(message)
        self.status = status
        self.problems = list(problems)
        self.fields = dict(fields or {})
