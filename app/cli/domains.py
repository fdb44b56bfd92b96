"""`crowdsift domains`: each task's domain from its text, with no database."""

from collections.abc import Iterable
from pathlib import Path

import click

from crowdsift.algorithms.core.names import name_key
from crowdsift.algorithms.domains.detection import Detected, detect
from crowdsift.algorithms.domains.presets import PAPER_DOMAINS
from crowdsift.algorithms.domains.subjects import (
    GlossaryEntry,
    Subject,
    format_subjects,
    parse_subjects,
)
from crowdsift.app.cli.common import TABLE, encoding_option, progress_bar, say, say_encodings
from crowdsift.app.cli.output import emit, output_options, would_overwrite
from crowdsift.app.errors import UserError
from crowdsift.app.files.glossary import read_glossary
from crowdsift.app.files.problems import counted, listed
from crowdsift.app.files.tables.table import read_table_file
from crowdsift.app.files.tasks.texts import TaskTexts, read_task_texts
from crowdsift.app.runtime.sentence_model import load_embedder
from crowdsift.app.services.prompting.domains import DomainQuestion
from crowdsift.app.services.prompting.endpoint import checked_endpoint

COLUMNS = ("task", "domain", "confidence", "source", "mix", "terms")
ALONE = "The knowledge base worked alone, which is less accurate, above all on names and jargon."

Result = tuple[str, float, str, str, str]


@click.command()
@click.argument("tasks", type=TABLE)
@click.option(
    "--domains",
    "named",
    metavar="A,B,C",
    multiple=True,
    help="The domains; or repeat it, as 'Name: keyword, keyword'. [default: those of the file "
    "and glossary, else 26 general ones]",
)
@click.option("--glossary", type=TABLE, help="Your own terms, in the columns term and domain.")
@click.option("--text", metavar="COL", multiple=True, help="A column of text; may be repeated.")
@click.option("--sheet", help="The workbook's sheet that holds the tasks.")
@encoding_option
@click.option(
    "--model",
    metavar="DIR|NAME",
    help="A folder with the sentence model, or with --url the name of the model there. "
    "[default: CROWDSIFT_MODEL, else it is downloaded]",
)
@click.option("--url", help="Send the texts to a language model at this OpenAI-compatible address.")
@click.option("--no-model", is_flag=True, help="Use the knowledge base alone.")
@output_options
def domains(
    tasks: Path,
    named: tuple[str, ...],
    glossary: Path | None,
    text: tuple[str, ...],
    sheet: str | None,
    encoding: str | None,
    model: str | None,
    url: str | None,
    no_model: bool,
    as_json: bool,
    output: Path | None,
) -> None:
    """Work out each task's domain from its English text, or with --url from any.

    TASKS is CSV, TSV, xlsx, JSON or JSON Lines with one task on a row. A domain given in the
    file stays, and is an example for the rest. The result has the columns task, domain,
    confidence, source, mix and terms.

    \b
    Examples:
      crowdsift domains tasks.csv --domains film,sport,geography
      crowdsift domains tasks.csv --domains 'Birds: owl, wren' --domains 'Fish: cod, eel'
      crowdsift domains tasks.xlsx --glossary terms.csv --no-model -o domains.csv
      crowdsift domains tasks.csv --domains film,sport --url http://localhost:11434/v1 --model qwen3
    """
    where = None if url is None else checked_endpoint(url, model or "")
    if model and no_model:
        raise UserError("Give --model or --no-model, not both.")
    if would_overwrite(output, tasks, glossary):
        raise UserError(f"The result would overwrite {output}. Give it a file of its own.")
    table = read_table_file(tasks, sheet, encoding)
    terms = read_table_file(glossary, encoding=encoding) if glossary else None
    say_encodings(filter(None, (table, terms)))
    for note in table.notes:
        say(note)
    read = read_task_texts(table, text)
    entries = read_glossary(terms) if terms else []
    results = {at: (name, 1.0, "given", "", "") for at, name in read.domains.items()}
    if len(results) == len(read.ids):
        say(f"Every task has a domain in {tasks.name}, and those stay.")
    else:
        subjects = _parsed("\n".join(named)) if named else _default_subjects(read, entries)
        _check_glossary(entries, subjects)
        if where:
            results |= _asked(read, DomainQuestion(where, subjects, entries))
        else:
            folder = Path(model) if model else None
            results = _detected(read, subjects, entries, folder, no_model) | results
    rows = ((task, *results[at]) for at, task in enumerate(read.ids))
    emit(COLUMNS, rows, as_json=as_json, output=output)


def _parsed(typed: str) -> list[Subject]:
    try:
        return parse_subjects(typed)
    except ValueError as error:
        raise UserError(f"--domains: {error}") from error


def _default_subjects(read: TaskTexts, entries: list[GlossaryEntry]) -> list[Subject]:
    own = _by_key([*read.domains.values(), *(entry.domain for entry in entries)])
    preset = _by_key(subject.name for subject in PAPER_DOMAINS)
    if len(own) > 1 and (read.domains or own.keys() - preset.keys()):
        say(f"Choosing among {listed(list(own.values()))}. --domains names others.")
        return _parsed(format_subjects(list(map(Subject, own.values()))))
    say(f"Choosing among {len(preset)} general domains. Your own, in --domains, do better.")
    return [*PAPER_DOMAINS, *(Subject(name) for key, name in own.items() if key not in preset)]


def _by_key(names: Iterable[str]) -> dict[str, str]:
    first: dict[str, str] = {}
    for name in names:
        first.setdefault(name_key(name), name)
    return first


def _check_glossary(entries: list[GlossaryEntry], subjects: list[Subject]) -> None:
    theirs = _by_key(entry.domain for entry in entries)
    ours = _by_key(subject.name for subject in subjects)
    others = [name for key, name in theirs.items() if key not in ours]
    if others and len(others) == len(theirs):
        raise UserError(f"The glossary names none of your domains, only {listed(others)}.")
    if others:
        say(f"Left out the glossary's terms for {listed(others)}: not among the domains.")


def _asked(read: TaskTexts, question: DomainQuestion) -> dict[int, Result]:
    wanted = {at: text for at, text in enumerate(read.texts) if at not in read.domains}
    texts = {at: text for at, text in wanted.items() if text.strip()}
    say(f"The text of {counted(len(texts), 'task')} is sent to {question.where.url}.")
    named: dict[int, str] = {}
    with progress_bar("Asking") as bar:
        note = question.ask(texts, named.__setitem__, bar)
    if note and not named:
        raise UserError(note)
    if note:
        say(f"{note} Their source is “none”.")
    blank: dict[int, Result] = dict.fromkeys(wanted, ("", 0.0, "none", "", ""))
    return blank | {at: (name, 1.0, "detected", f"{name} 1.00", "") for at, name in named.items()}


def _detected(
    read: TaskTexts,
    subjects: list[Subject],
    entries: list[GlossaryEntry],
    model: Path | None,
    no_model: bool,
) -> dict[int, Result]:
    places = {name_key(subject.name): place for place, subject in enumerate(subjects)}
    own = {at: places.get(name_key(name)) for at, name in read.domains.items()}
    # A task given a domain that is not on the list is no example of any that is.
    rows = [at for at in range(len(read.ids)) if own.get(at, 0) is not None]
    given = {task: place for task, at in enumerate(rows) if (place := own.get(at)) is not None}
    embed, why_not = (None, "") if no_model else load_embedder(model)
    texts = [read.texts[at] for at in rows]
    with progress_bar("Detecting domains") as bar:
        found = detect(texts, subjects, given=given, glossary=entries, embed=embed, progress=bar)
    if not embed:
        say(f"{why_not} {ALONE}".strip())
    if unknown := int((~found.has_evidence).sum()):
        say(f"No evidence for {counted(unknown, 'task')}: source is “none”, with the average mix.")
    names = [subject.name for subject in subjects]
    return {at: _result(found, task, names) for task, at in enumerate(rows)}


def _result(found: Detected, task: int, names: list[str]) -> Result:
    weights = [(names[at], float(found.vectors[task, at])) for at in found.sparse(task)]
    return (
        weights[0][0],
        round(weights[0][1], 4),
        "detected" if found.has_evidence[task] else "none",
        "; ".join(f"{name} {weight:.2f}" for name, weight in weights),
        "; ".join(f"{term} ({names[at]})" for term, at in found.terms[task]),
    )
