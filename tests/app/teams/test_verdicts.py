import pytest
from coded import EVERY_TYPE, codebook_from
from disputed import SCREENING

from crowdsift.app.services.tasks.verdicts import Basis, Ruling, judge, vote

BOOK = codebook_from(SCREENING)


def verdict(name, *answers, decided=None, resolve=None, codebook=BOOK):
    """The basis and the label's cell. A bare cell answers the question named."""

    def read(cells):
        cells = {name: cells} if isinstance(cells, str) else cells
        return {(q := codebook.named(n)).id: q.from_cell(cell) for n, cell in cells.items()}

    rulings = {id: Ruling(value, Basis.ADJUDICATED) for id, value in read(decided or {}).items()}
    question = codebook.named(name)
    found = judge(codebook, dict(enumerate(map(read, answers))), rulings, resolve)[question.id]
    return found.basis, None if found.value is None else question.to_cell(found.value)


@pytest.mark.parametrize(
    ("name", "answers", "expected"),
    [
        ("keep", ["1", "1"], ("agreed", "1")),
        ("keep", ["1"], ("one coder", "1")),
        ("keep", ["1", "1", "0"], ("conflict", None)),
        ("tags", ["a|b", "b|a"], ("agreed", "a|b")),
        ("tags", ["a|b", "a"], ("conflict", None)),
        ("tags", ["", "a"], ("conflict", None)),
        ("tags", ["", ""], ("agreed", "")),
        ("size", ["40", "50"], ("agreed", 45)),
        ("size", ["40", "45", "50.5"], ("conflict", None)),
        ("size", ["40", {}], ("one coder", 40)),
        ("fun", ["yes", "no"], ("", None)),
        ("note", ["this", "that"], ("", None)),
    ],
)
def test_each_type_conflicts_in_its_own_way(name, answers, expected):
    assert verdict(name, *answers) == expected


@pytest.mark.parametrize(
    ("name", "answers", "expected"),
    [
        ("keep", ["1", "0", "0"], ("vote", "0")),
        ("keep", ["1", "0"], ("conflict", None)),
        ("tags", ["a", "a|b", "b"], ("vote", "a|b")),
        ("tags", ["a", "a|b"], ("conflict", None)),
        ("tags", ["a", "b", ""], ("vote", "")),
        ("size", ["5", "5", "90"], ("vote", 5)),
        ("size", ["5", "6", "90"], ("conflict", None)),
    ],
)
def test_a_tied_vote_stays_a_conflict(name, answers, expected):
    assert verdict(name, *answers, resolve=vote) == expected


def test_a_vote_cannot_leave_a_required_multi_select_empty():
    answers = [{"even": "yes", "factors": ticks} for ticks in "340"]
    found = verdict("factors", *answers, resolve=vote, codebook=codebook_from(EVERY_TYPE))
    assert found == ("conflict", None)


KEEP, DESIGN, TOPIC = {"keep": "1"}, {"keep": "0", "why": "design"}, {"keep": "0", "why": "topic"}


@pytest.mark.parametrize(
    ("answers", "decided", "expected"),
    [
        ([KEEP, KEEP], {}, ("does not apply", None)),
        ([DESIGN, TOPIC], {}, ("conflict", None)),
        ([KEEP, DESIGN], {}, ("waiting", None)),
        ([KEEP, DESIGN], {"why": "topic"}, ("waiting", None)),
        ([KEEP, DESIGN], {"keep": "0"}, ("one coder", "design")),
        ([KEEP, DESIGN, TOPIC], {"keep": "0"}, ("conflict", None)),
        ([KEEP, DESIGN, TOPIC], {"keep": "1", "why": "topic"}, ("does not apply", None)),
        ([KEEP, KEEP], {"keep": "0"}, ("conflict", None)),
    ],
)
def test_a_follow_up_goes_by_its_parents_label(answers, decided, expected):
    assert verdict("why", *answers, decided=decided) == expected


def test_a_follow_up_that_every_response_shows_does_not_wait():
    book = codebook_from(
        "question,type,choice,show_if\nharm,single,none,\n,,mild,\n,,grave,\n"
        "who,single,one,harm = mild | grave\n,,many,\n"
    )
    answers = [{"harm": harm, "who": "many"} for harm in ("mild", "grave")]
    assert verdict("who", *answers, codebook=book) == ("agreed", "many")
