"""An owner's steps on the pages where questions are built."""

import io

from lab import fields_of


def row_of(made, name, tab="/questions"):
    return made.page(tab).page.select_one(f'[aria-label="Edit {name}"]').find_parent("li")


def open_editor(made, name=None, tab="/questions"):
    if name is None:
        return made.page(tab).follow("Add a question")
    return made.lab.owner.open(row_of(made, name, tab).a["href"])


def add(made, name, type, choices="", tab="/questions", **typed):
    editor = open_editor(made, tab=tab)
    return editor.press("Save question", name=name, type=type, added=choices, **typed)


def change(made, question, tab="/questions", **typed):
    """Underscores stand for the hyphens in a field's name."""
    typed = {name.replace("_", "-"): value for name, value in typed.items()}
    return open_editor(made, question, tab).press("Save question", **typed)


def row_form(made, name, button, tab="/questions"):
    """The address and fields of a button beside a question."""
    [form] = [f for f in row_of(made, name, tab).select("form") if f.button.text == button]
    return form["action"], fields_of(form)


def press_beside(made, name, button, tab="/questions"):
    return made.lab.owner.post(*row_form(made, name, button, tab))


def upload(made, text, tab="/questions"):
    data = text.encode() if isinstance(text, str) else text
    return made.page(tab).press("Upload", codebook=(io.BytesIO(data), "codebook.csv"))


def agree(owner, **typed):
    assert "Saved." in owner.press("Save these changes", **typed).text, owner.text
    return owner
