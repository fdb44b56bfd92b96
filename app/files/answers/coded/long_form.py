"""Gathers the rows of a long sheet, one for each response or tick, into answers."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from crowdsift.algorithms.questions.base import Responses, Value
from crowdsift.app.files.answers.coded.columns import Columns
from crowdsift.app.files.answers.coded.results import NOTHING_TICKED, UNTIMED, Given
from crowdsift.app.files.answers.coded.rows import Pair, Rows
from crowdsift.app.files.answers.extraction import REPLACED, is_earlier
from crowdsift.app.files.answers.results import Timing
from crowdsift.app.files.problems import counted, listed, quoted


class LongForm:
    """Reads a long sheet as the wide one that it would pivot to.

    So an answer with no row for a question that others have is blank there.
    """

    def __init__(self, rows: Rows, columns: Columns) -> None:
        assert columns.question and columns.label
        table, label = rows.table, columns.label
        self._rows, self._questions = rows, {q.id: q for q in columns.questions.values()}
        self._unknown: Counter[str] = Counter()
        self._by_pair: dict[Pair, list[int]] = defaultdict(list)
        self._ids, self._values = [0] * len(table.rows), list[Value]([None] * len(table.rows))
        names, place = table.values(columns.question), table.index(label)
        for at, pair in rows.counted():
            row = table.rows[at]
            if question := columns.questions.get(names[at]):
                self._ids[at] = question.id
                self._values[at] = rows.cells.read(question, row.cells[place], row, label)
                self._by_pair[pair].append(at)
            elif names[at]:
                self._unknown[names[at]] += 1
            else:
                rows.left_out.add(at, f"with nothing in {quoted(columns.question)}")
        self._by_tick = self._given_by_tick()

    def answers(self) -> Iterator[tuple[int, Pair, Given]]:
        """Each answer, with the place of its first row."""
        asked, source, rows = frozenset(self._questions), self._rows.source, self._rows.table.rows
        blanks = {id: question.from_cell("") for id, question in self._questions.items()}
        unticked = {id: blank for id, blank in blanks.items() if blank is not None}
        for pair, own in self._by_pair.items():
            responses = unticked | self._responses(own)
            yield (
                own[0],
                pair,
                Given(responses, asked, source, rows[own[0]].line, self._timing(own)),
            )

    def notes(self) -> list[str]:
        if not self._unknown:
            return []
        return [
            f"{self._rows.table.name}: ignored {counted(self._unknown.total(), 'row')} for "
            f"{listed(list(self._unknown))}, which the codebook lacks."
        ]

    def _given_by_tick(self) -> set[int]:
        """The multi-selects whose ticks come in rows of their own more often than in one cell."""
        balance: Counter[int] = Counter()
        if not any(isinstance(value, tuple) for value in self._values):
            return set()
        for own in self._by_pair.values():
            seen = set()
            for at in own:
                if isinstance(ticks := self._values[at], tuple) and ticks:
                    balance[self._ids[at]] += (self._ids[at] in seen) - (len(ticks) > 1)
                    seen.add(self._ids[at])
        return {id for id, more in balance.items() if more >= 0}

    def _responses(self, own: list[int]) -> Responses:
        responses: Responses = {}
        kept: dict[int, int] = {}
        for at in own:
            id, value = self._ids[at], self._values[at]
            if value is None or value == NOTHING_TICKED:
                continue
            if id in responses and id in self._by_tick:
                value = tuple(sorted({*responses[id], *value}))
            elif id in responses:
                self._rows.left_out.add(at, REPLACED)
                if is_earlier(self._rows.timing(at), self._rows.timing(kept[id])):
                    continue
            responses[id], kept[id] = value, at
        return responses

    def _timing(self, own: list[int]) -> Timing:
        """The time of the last response, and the seconds that all of them took."""
        if self._rows.timing(own[0]) is UNTIMED:
            return UNTIMED
        timings = list(map(self._rows.timing, own))
        seconds = [timing.seconds for timing in timings if timing.seconds is not None]
        # A wide sheet that was made long repeats the answer's seconds on each of its rows.
        total = seconds[0] if len(set(seconds)) == 1 else sum(seconds) if seconds else None
        return Timing(total, max((timing.at for timing in timings if timing.at), default=None))
