"""The page on which domains are detected and corrected."""

from flask import render_template, request
from flask.typing import ResponseReturnValue

from crowdsift.algorithms.domains.presets import PAPER_DOMAINS
from crowdsift.algorithms.domains.subjects import format_subjects
from crowdsift.app.errors import UserError
from crowdsift.app.files.glossary import read_glossary
from crowdsift.app.services import background
from crowdsift.app.services.detection import checking, running
from crowdsift.app.views.common import campaign, campaign_pages, go_to, instance, uploaded_tables

pages = campaign_pages("domains", __name__)


@pages.route("/domains", methods=["GET", "POST"])
def show() -> ResponseReturnValue:
    typed, problem = request.form.get("subjects"), None
    if "preset" in request.form:
        typed = format_subjects(PAPER_DOMAINS)
    elif request.method == "POST":
        try:
            glossary = next(map(read_glossary, uploaded_tables("glossary")), None)
            if glossary is None and "drop_glossary" in request.form:
                glossary = []
            running.start(instance(), campaign().id, typed or "", glossary)
            return go_to(".show")
        except UserError as error:
            problem = str(error)
    survey = checking.survey(instance(), campaign())
    page = render_template(
        "owner/domains.html",
        survey=survey,
        subjects=survey.subjects if typed is None else typed,
        job=background.latest(instance(), running.KIND, campaign().id),
        problem=problem,
    )
    return page, 400 if problem else 200


@pages.post("/domains/<id:task_id>")
def correct(task_id: int) -> ResponseReturnValue:
    checking.correct(instance(), campaign().id, task_id, request.form.get("domain", ""))
    return go_to(".show", _anchor="doubts")
