"""Team campaigns whose coders have answered, and deciding their conflicts."""

import io

from coded import coded_campaign, fill
from lab import PASSWORD, QUICK_HASH, Visitor, table
from sqlmodel import select
from teams import with_team

from crowdsift.app.models import Answer, AnswerPhase, Campaign, Revision, Task, Worker
from crowdsift.app.services.admin import owners, reviewers
from crowdsift.app.services.common import campaigns
from crowdsift.app.storage.coding import ONLY_QUESTION, as_codebook, read_coding
from crowdsift.app.storage.responses import encoded, write_responses

SCREENING = """question,type,prompt,choice,code,show_if,required,min,max,opinion
keep,single,Keep it?,include,1,,,,,
,,,exclude,0,,,,,
why,single,Why not?,design,,keep = exclude,,,,
,,,topic,,,,,,
tags,multi,Which tags?,a,,,no,,,
,,,b,,,,,,
size,number,How large?,,,,no,0,100,
fun,single,Fun?,yes,,,no,,,yes
,,,no,,,,,,
note,text,Any note?,,,,,,,
"""


def disputed(lab, answers, codebook=None, tasks=6, **design):
    made = coded_campaign(lab, codebook, table(tasks)) if codebook else lab.campaign(table(tasks))
    made.coders = with_team(made, **design)
    give(made, answers)
    return made


def give(made, answers):
    """Stores or revises {task: {coder: a choice, or {question: cell}}}."""
    with made.lab.instance.db.write() as session:
        campaign = session.get_one(Campaign, made.id)
        codebook, now = as_codebook(session, campaign), made.lab.clock()
        for name, by_coder in answers.items():
            task = session.exec(select(Task.id).filter_by(campaign_id=made.id, name=name)).one()
            for coder, cells in by_coder.items():
                worker = session.exec(select(Worker.id).filter_by(name=coder)).one()
                cells = {"label": cells} if isinstance(cells, str) else cells
                said = {(q := codebook.named(n)).id: q.from_cell(c) for n, c in cells.items()}
                own = {"campaign_id": made.id, "task_id": task, "worker_id": worker}
                if answer := session.exec(select(Answer).filter_by(**own)).first():
                    [old] = read_coding(session, codebook, Answer.id == answer.id)
                    earlier = {"earlier_responses": encoded(old.responses)}
                    session.add(Revision(answer_id=answer.id, revised_at=now, round=2, **earlier))
                answer = answer or Answer(**own, phase=AnswerPhase.WORK, given_at=now)
                answer.choice_id, answer.version = said.get(ONLY_QUESTION), codebook.version
                session.add(answer)
                session.flush()
                if codebook.version:
                    write_responses(session, {answer.id: said})
        campaigns.invalidate(campaign)


def decide(visitor, choice, reason=""):
    """Sends the page's decision: a choice's text, a list of them, or a number."""
    visitor.page.select_one("#reason")["value"] = reason
    return fill(visitor, {"": choice}, "#decision")


def reviewer_of(made, monkeypatch, name="Rita"):
    monkeypatch.setattr(owners, "generate_password_hash", QUICK_HASH)
    reviewers.add(made.lab.instance, made.id, name)
    token = reviewers.of_campaign(made.lab.instance, made.id)[-1].setup_token
    return Visitor(made.lab.app).open(f"/setup/{token}").press("Set password", password=PASSWORD)


def upload_sheet(made, content, name="meeting.csv"):
    content = content.encode() if isinstance(content, str) else content
    return made.page("/conflicts").press("Check the sheet", files=(io.BytesIO(content), name))


def cells(made, task, *columns):
    row = made.labels()[task]
    return tuple(row[column] for column in columns)
