"""The page on which domains are detected and corrected."""

from functools import partial

from flask import render_template, request
from flask.typing import ResponseReturnValue

from crowdsift.algorithms.domains.presets import PAPER_DOMAINS
from crowdsift.algorithms.domains.subjects import format_subjects
from crowdsift.app.files.glossary import read_glossary
from crowdsift.app.services.common import jobs
from crowdsift.app.services.domains import asking, checking, running
from crowdsift.app.views.common.pages import (
    campaign,
    campaign_pages,
    go_to,
    instance,
    uploaded_tables,
)
from crowdsift.app.views.common.refusals import refusal_shown_on

pages = campaign_pages("domains", __name__)


@pages.route("/domains", methods=["GET", "POST"])
def show() -> ResponseReturnValue:
    if request.method != "POST":
        return _page(None)
    if "preset" in request.form:
        return _page(format_subjects(PAPER_DOMAINS))
    typed = request.form.get("subjects")
    with refusal_shown_on(partial(_page, typed)):
        glossary = next(map(read_glossary, uploaded_tables("glossary")), None)
        if glossary is None and "drop_glossary" in request.form:
            glossary = []
        running.start(instance(), campaign().id, typed or "", glossary, request.form.get("ask"))
    return go_to(".show")


@pages.post("/domains/<id:task_id>")
def correct(task_id: int) -> ResponseReturnValue:
    domain = request.form.get("domain", "")
    checking.correct(instance(), campaign().id, task_id, domain, "detected" in request.form)
    return go_to(".show", _anchor="least_sure")


def _page(typed: str | None, problem: str | None = None) -> str:
    survey = checking.survey(instance(), campaign())
    return render_template(
        "domains/domains.html",
        survey=survey,
        subjects=survey.subjects if typed is None else typed,
        job=jobs.latest(instance(), running.KIND, campaign().id),
        language_model=asking.language_model(instance(), campaign().id),
        problem=problem,
    )
