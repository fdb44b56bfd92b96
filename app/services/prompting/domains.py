"""Asks a language model which domain each text belongs to."""

import json
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass

from crowdsift.algorithms.core.names import name_key
from crowdsift.algorithms.domains.knowledge import MAX_CHARACTERS
from crowdsift.algorithms.domains.subjects import GlossaryEntry, Subject
from crowdsift.app.files.problems import counted
from crowdsift.app.services.common.edits import digest
from crowdsift.app.services.common.jobs import Progress
from crowdsift.app.services.prompting import batches
from crowdsift.app.services.prompting.chat import Chat, Result
from crowdsift.app.services.prompting.endpoint import Endpoint, Pace
from crowdsift.app.services.prompting.messages import fenced
from crowdsift.app.services.prompting.wording import DATA_ONLY

MOST_TERMS = 20  # Of the glossary, for one text.


@dataclass(frozen=True)
class DomainQuestion:
    where: Endpoint
    subjects: Sequence[Subject]
    glossary: Sequence[GlossaryEntry]

    def fingerprint(self, text: str) -> str:
        """A digest of all that decides the reply for a text."""
        return digest((self.where.model, self._prompt(text), text[:MAX_CHARACTERS]))

    def ask(
        self,
        texts: Mapping[int, str],
        found: Callable[[int, str], None],
        progress: Progress,
        closed: threading.Event | None = None,
    ) -> str:
        """Passes each text's number and domain to `found`. Returns a note on what failed."""
        names = {name_key(subject.name): subject.name for subject in self.subjects}
        properties = {"domain": {"type": "string", "enum": list(names.values())}}
        problems: list[str] = []
        placed: list[int] = []

        def ask_one(number: int) -> Result:
            text = texts[number]
            result = chat.ask(self._prompt(text), fenced(text[:MAX_CHARACTERS]), properties)
            if result.said is not None:
                if domain := names.get(name_key(str(result.said.get("domain")))):
                    found(number, domain)
                    placed.append(number)
                    return result
                result = result.refused("The reply names none of the domains.")
            problems.append(result.problem)
            return result

        with closing(Chat(self.where, Pace())) as chat:
            stopped = batches.ask_each(list(texts), ask_one, Pace.concurrency, progress, closed)
        if not problems:
            return ""
        missing = counted(len(texts) - len(placed), "task")
        return f"The model gave no domain for {missing}. {stopped or problems[-1]}"

    def _prompt(self, text: str) -> str:
        lines = [f"Say which domain each item is about, whatever its language. {DATA_ONLY}", ""]
        lines.append('Reply with a JSON object whose field "domain" is the closest of these:')
        for subject in self.subjects:
            keywords = f": {', '.join(subject.keywords)}" if subject.keywords else ""
            lines.append(f"- {json.dumps(subject.name, ensure_ascii=False)}{keywords}")
        folded = text[:MAX_CHARACTERS].casefold()
        terms = [entry for entry in self.glossary if entry.term.casefold() in folded]
        lines += (f"The term “{e.term}” points to {e.domain}." for e in terms[:MOST_TERMS])
        return "\n".join(lines)
