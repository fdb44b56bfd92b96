"""Questions made by hand, for tests below the app. Question n has the choices n00, n01, ..."""

from crowdsift.algorithms.questions.base import CodedChoice, Condition
from crowdsift.algorithms.questions.codebook import TYPES, Codebook


def question(number, kind, choices=(), after=None, **settings):
    """`choices` are texts, or dicts of a choice's fields; `after` lists the parent's choice ids."""
    listed = (choice if isinstance(choice, dict) else {"text": choice} for choice in choices)
    return TYPES[kind](
        id=number,
        name=settings.pop("name", f"q{number}"),
        choices=tuple(CodedChoice(100 * number + at, **c) for at, c in enumerate(listed)),
        show_if=after and Condition(after[0] // 100, frozenset(after)),
        **settings,
    )


def codebook(*questions, version=1):
    return Codebook(questions, version)


EVERY_TYPE = codebook(
    question(1, "single", "abc"),
    question(2, "multi", ["x", "y", "z", {"text": "none", "exclusive": True}]),
    question(3, "scale", "12345", after=[100, 101]),
    question(4, "number", least=0, most=10),
    question(5, "text", required=False),
    question(6, "pair", ["a", "b", "tie"]),
    question(7, "scale", "123", opinion=True),
    question(8, "multi", "uvw", opinion=True, required=False, after=[700]),
    question(9, "number", after=[201]),
    question(10, "single", "de", after=[304]),
)
