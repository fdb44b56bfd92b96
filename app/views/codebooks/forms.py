"""Parses the form of one question."""

from flask import request

from crowdsift.app.services.codebooks.drafts import NEW, ChoiceDraft, Draft

# Each type's name on the page, and what it is for.
TYPE_WORDS = {
    "single": ("Single choice", "one from a list"),
    "multi": ("Multi-select", "tick all that apply"),
    "scale": ("Scale", "ordered choices, such as 1 to 5"),
    "number": ("Number", "typed in"),
    "text": ("Text", "in their own words"),
    "pair": ("Pair", "which of two is better"),
}


def posted_draft(question_id: int) -> Draft:
    """The question as typed, with the choice whose arrow was pressed moved up."""
    form = request.form
    rows = (name.removeprefix("choice-") for name in form if name.startswith("choice-"))
    choices = [_choice(row) for row in rows]
    if 0 < (up := form.get("up", 0, type=int)) < len(choices):
        choices.insert(up - 1, choices.pop(up))
    choices += (ChoiceDraft(text=line.strip()) for line in _typed("added").split("\n"))
    return Draft(
        id=question_id,
        seen=_typed("seen"),
        name=_typed("name"),
        type=_typed("type"),
        prompt=_typed("prompt"),
        definition=_typed("definition"),
        least=_typed("least"),
        most=_typed("most"),
        tolerance=_typed("tolerance"),
        required="required" in form,
        opinion="opinion" in form,
        ties="ties" in form,
        choices=tuple(choice for choice in choices if choice.id != NEW or not choice.is_blank),
        shown_by=frozenset(form.getlist("shown_by", type=int)),
    )


def _choice(row: str) -> ChoiceDraft:
    return ChoiceDraft(
        id=request.form.get(f"id-{row}", NEW, type=int),
        text=_typed(f"choice-{row}"),
        code=_typed(f"code-{row}"),
        definition=_typed(f"definition-{row}"),
        exclusive=f"exclusive-{row}" in request.form,
        retired=f"retired-{row}" in request.form,
    )


def _typed(name: str) -> str:
    # Browsers send every line break as CR LF.
    return request.form.get(name, "").replace("\r\n", "\n").replace("\0", "").strip()
