"""Tells the user how to say which column holds the task, the worker or the label."""

from crowdsift.app.advice import advice
from crowdsift.app.files.problems import listed, quoted

_IN_PREVIEW = {"task": "“Task”", "worker": "“Annotator”", "label": "“Answer”"}


def how_to_change(role: str) -> str:
    return advice(
        command=f"Pass --{role} to change that.",
        api=f"To change that, call another column “{role}”.",
        page=f"To change that, choose another {_IN_PREVIEW[role]} under “Columns”.",
        plan_form="To change that, name another under “Answer column”."
        if role == "label"
        else f"To change that, call another column “{role}” in the file.",
    )


def how_to_choose(role: str, options: list[str]) -> str:
    return advice(
        command=f"Pass --{role} with one of {listed(options)}.",
        api=f"Rename one of {listed(options)} to “{role}”.",
        page=f"Under “Columns”, choose one of {listed(options)} as {_IN_PREVIEW[role]}.",
        plan_form=f"Under “Answer column”, type one of {listed(options)}, "
        "and choose the file again."
        if role == "label"
        else f"Give the file a column called “{role}”.",
    )


def how_to_take(role: str, column: str, purpose: str) -> str:
    """A sentence on how to name a column. `purpose` completes "To …"."""
    return advice(
        command=f"Pass --{role} {column} to {purpose}.",
        api=f"To {purpose}, rename {quoted(column)} to “{role}”.",
        page=f"To {purpose}, choose {quoted(column)} as {_IN_PREVIEW[role]} under “Columns”.",
        plan_form=f"To {purpose}, import the answers into a campaign with {quoted(column)} as "
        f"{_IN_PREVIEW[role]}, and take that campaign as the pilot.",
    )


def as_given(role: str, pattern: str) -> str:
    return advice(command=f"--{role} {pattern}", page=quoted(pattern))


def how_to_read_wide() -> str:
    start = "If each annotator has a column,"
    return advice(
        command=f"{start} name those with --label and leave out --worker.",
        api=f"{start} reshape the table to a row for each answer.",
        page=f"{start} choose those together as “Answer”, and no “Annotator”.",
        plan_form=f"{start} name them all under “Answer column”.",
    )


def how_to_use_codebook() -> str:
    return advice(
        command="To read every question, write a codebook with “crowdsift aggregate FILE "
        "--suggest-codebook codebook.csv”, check it, and pass it as --codebook.",
        page="To read every question, use a codebook.",
        plan_form="",
    )


def must_differ() -> str:
    return advice(
        command="--task, --worker and --label must name different columns.",
        page="“Task”, “Annotator” and “Answer” must be different columns.",
    )
