"""Campaigns with a codebook, and annotators who fill in their forms."""

from lab import fields_of, table
from sqlmodel import select

from crowdsift.app.files.codebooks.reader import read_codebook
from crowdsift.app.files.tables.table import read_table
from crowdsift.app.models import Campaign, Choice, Task
from crowdsift.app.services.tasks import gold, known
from crowdsift.app.storage.codebooks import load_codebook, write_codebook

EVERY_TYPE = """question,type,prompt,choice,code,exclusive,show_if,required,min,max,opinion
even,single,Is it even?,yes,,,,,,,
,,,no,,,,,,,
factors,multi,Which divide it?,three,3,,even = yes,,,,
,,,four,4,,,,,,
,,,neither,0,yes,,,,,
half,number,What is half of it?,,,,,,0,100,
liking,scale,Do you like it?,not at all,1,,,,,,yes
,,,somewhat,2,,,,,,
,,,a lot,3,,,,,,
comment,text,Any comment?,,,,,,,,
"""


def codebook_from(text):
    return read_codebook(read_table(text.encode(), "codebook.csv"))


def coded_campaign(lab, codebook=EVERY_TYPE, tasks=None, name="Numbers", **settings):
    """A `lab.Campaign`. `tasks` is a table's text, by default `table(6)`; settings are columns."""
    made = lab.campaign(tasks or table(6), name=name)
    with lab.instance.db.write() as session:
        campaign = session.get_one(Campaign, made.id)
        for choice in session.exec(select(Choice).where(Choice.plain(made.id))):
            session.delete(choice)
        campaign.sqlmodel_update(settings)
        write_codebook(session, campaign, codebook_from(codebook))
    return made


def ask_once(made, text):
    """Gives a campaign the questionnaire in that table."""
    with made.lab.instance.db.write() as session:
        campaign = session.get_one(Campaign, made.id)
        write_codebook(session, campaign, codebook_from(text), questionnaire=True)


def stored_codebook(made):
    with made.lab.instance.db.read() as session:
        return load_codebook(session, session.get_one(Campaign, made.id))


def give_gold(made, cells_by_task):
    """Sets gold from {task name: {question name: cell}}."""
    codebook = stored_codebook(made)
    with made.lab.instance.db.write() as session:
        for name, cells in cells_by_task.items():
            task = session.exec(select(Task).filter_by(campaign_id=made.id, name=name)).one()
            questions = {codebook.named(question): cell for question, cell in cells.items()}
            known.set_gold(session, task, {q.id: q.from_cell(c) for q, c in questions.items()})
        gold.assign_roles(session, session.get_one(Campaign, made.id))


def right_responses(text):
    """The right responses of EVERY_TYPE to a task of `lab.table`, by the start of each prompt."""
    number = int(text.split()[1])
    factors = [name for name, by in (("three", 3), ("four", 4)) if number % by == 0]
    return {
        "Is it even": "no" if number % 2 else "yes",
        "Which divide": factors or ["neither"],
        "What is half": number / 2,
        "Do you like": "somewhat",
    }


def fill(visitor, responses, form="#answer"):
    """Sends a form with {start of a prompt: a choice's text, a list of them, or what is typed}."""
    form = visitor.page.select_one(form)
    fields = fields_of(form)
    for start, given in responses.items():
        [question] = [q for q in form.select(".question") if q.legend.text.startswith(start)]
        name = question.select_one("[name]")["name"]
        offered = {label.span.text: label.input["value"] for label in question.select("label")}
        offered |= {button.text: button["value"] for button in question.select("button[name]")}
        wanted = given if isinstance(given, list) else [given]
        fields[name] = [offered[text] for text in wanted] if offered else [str(given)]
    return visitor.post(form["action"], fields)


def fill_all(annotator, respond=right_responses):
    """Answers until no task is shown, and returns the tasks' texts."""
    seen = []
    while annotator.task:
        seen.append(annotator.task)
        fill(annotator, respond(annotator.task))
        assert not annotator.page.select(".at-fault"), annotator.text
    return seen
