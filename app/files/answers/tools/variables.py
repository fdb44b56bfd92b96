"""A question as the files have it: its distinct cells, and what each of them says."""

from collections import Counter
from dataclasses import dataclass, field

from crowdsift.algorithms.core.names import name_key
from crowdsift.algorithms.questions.base import Question
from crowdsift.algorithms.questions.multi import SEPARATOR, Multi
from crowdsift.algorithms.questions.pair import TIE, A, B, Pair
from crowdsift.algorithms.questions.single import WithChoices
from crowdsift.app.files.answers.layout import Declared
from crowdsift.app.files.answers.questions import question_name
from crowdsift.app.files.answers.spellings import MISSING_MARKS
from crowdsift.app.files.answers.tools.cells import Said, said_in
from crowdsift.app.files.answers.tools.joined_choices import split_as_known, split_cells

SIDES = {"left": A, "right": B, "none": TIE}


@dataclass
class Variable:
    """The responses to one question. `separators` may join the choices in a plain cell."""

    name: str
    declared: Declared = field(default_factory=Declared)
    separators: str = ""
    cells: Counter[str] = field(default_factory=Counter)
    blanks: int = 0  # In answers that respond to another question.
    unticked: int = 0  # Answers that respond to none.

    @property
    def key(self) -> str:
        """What the same question has in every file."""
        return name_key(question_name(self.name))

    def add(self, other: "Variable") -> None:
        self.cells.update(other.cells)
        self.blanks += other.blanks
        self.unticked += other.unticked
        choices = dict.fromkeys(self.declared.choices + other.declared.choices)
        self.declared = self.declared._replace(choices=tuple(choices))

    def said(self) -> dict[str, Said]:
        """What each distinct cell says. Raises a ValueError for spans and the like."""
        said = {cell: said_in(cell) for cell in self.cells}
        if not self.declared.type and not any(one.type for one in said.values()):
            split = split_cells(self.name, said, self.separators)
            said |= {cell: Said(parts, "single") for cell, parts in split.items()}
        return said

    def cells_for(self, question: Question) -> dict[str, str | None]:
        """Each distinct cell as the question reads it; None if it has choices too many."""
        return {
            cell: self._cell_for(question, cell, said) for cell, said in self.said().items()
        } | {"": ""}

    def _cell_for(self, question: Question, cell: str, said: Said) -> str | None:
        if not isinstance(question, WithChoices):
            # Only what the tool itself wrapped is unwrapped: a text stays as it was typed.
            own = said_in(cell)
            return "" if cell in MISSING_MARKS else "\n".join(own.parts) if own.type else cell
        names = [_choice_name(question, part) for part in said.parts]
        known = split_as_known(question, cell, self.separators)
        if known is not None:
            names = [_choice_name(question, part) for part in known]
        elif cell in MISSING_MARKS:
            return ""
        names = list(dict.fromkeys(names))
        return SEPARATOR.join(names) if len(names) < 2 or isinstance(question, Multi) else None


def without_separator(choice: str) -> str:
    return choice.replace(SEPARATOR, "/")


def _choice_name(question: WithChoices, part: str) -> str:
    """What exports call the choice. Words that name none are kept, for the message about them."""
    other = SIDES.get(part, part) if isinstance(question, Pair) else without_separator(part)
    choice = question.find_choice(part) or question.find_choice(other)
    return choice.name if choice else part
