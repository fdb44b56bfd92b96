"""Listing, editing, uploading and downloading a campaign's questions."""

from dataclasses import replace

from flask import flash, request
from flask.typing import ResponseReturnValue

from crowdsift.app.errors import NotFound, UserError
from crowdsift.app.files.codebooks.writer import codebook_table
from crowdsift.app.files.tables.encodings import ENCODINGS
from crowdsift.app.files.tables.workbooks import SeveralSheets
from crowdsift.app.services.codebooks import (
    actions,
    drafts,
    listing,
    merging,
    previews,
    profile_imports,
    reopening,
    uploading,
)
from crowdsift.app.services.importing.uploaded_codebooks import read_noting
from crowdsift.app.views.codebooks import routes
from crowdsift.app.views.codebooks.forms import posted_draft
from crowdsift.app.views.codebooks.routes import for_both, in_questionnaire, render
from crowdsift.app.views.common.pages import (
    campaign,
    from_htmx,
    go_to,
    instance,
    send_table,
    sent_files,
    uploaded_tables,
)
from crowdsift.app.views.common.refusals import refusal_shown_on

pages = routes.pages


@for_both("", "GET")
def show(problem: str | None = None) -> str:
    found = listing.listing(instance(), campaign(), in_questionnaire())
    return render("questions", previews.of_codebook(found.codebook), listing=found, problem=problem)


@for_both("/new", "GET", "POST")
def add() -> ResponseReturnValue:
    return edit(drafts.NEW)


@for_both("/<id:question_id>", "GET", "POST")
def edit(question_id: int) -> ResponseReturnValue:
    codebook = routes.questions()
    if request.method == "GET":
        if question_id == drafts.NEW:
            return _editor(drafts.Draft())
        return _editor(drafts.draft_of(actions.question_in(codebook, question_id)))
    draft = posted_draft(question_id)
    if from_htmx():
        return render("preview", previews.of_draft(codebook, draft), typed=True)
    if request.form.get("do") != "save":
        return _editor(draft)
    try:
        return routes.save(lambda stored: drafts.with_draft(stored, draft), can_edit=True)
    except drafts.ChangedMeanwhile as error:
        return _editor(replace(draft, seen=error.digest), str(error)), 400
    except NotFound:
        # Their question is gone, but what they typed need not be.
        problem = "This question is no longer there as you opened it. Saving adds it as a new one."
        return _editor(replace(draft, id=drafts.NEW), problem), 400
    except UserError as error:
        return _editor(draft, str(error)), 400


def _editor(draft: drafts.Draft, problem: str | None = None) -> str:
    codebook = routes.questions()
    preview, parents = previews.of_draft(codebook, draft), drafts.possible_parents(codebook, draft)
    typed = request.method == "POST" and not problem
    return render("editor", preview, draft=draft, parents=parents, problem=problem, typed=typed)


@for_both("/<id:question_id>/up", "POST")
def move_up(question_id: int) -> ResponseReturnValue:
    with refusal_shown_on(show):
        return routes.save(lambda stored: actions.move_up(stored, _version(), question_id))


@for_both("/<id:question_id>/retire", "POST")
def retire(question_id: int) -> ResponseReturnValue:
    with refusal_shown_on(show):
        return routes.save(lambda old: actions.set_retired(old, _version(), question_id, True))


@for_both("/<id:question_id>/restore", "POST")
def restore(question_id: int) -> ResponseReturnValue:
    with refusal_shown_on(show):
        return routes.save(lambda old: actions.set_retired(old, _version(), question_id, False))


@pages.post("/questions/reopen")
def reopen() -> ResponseReturnValue:
    with refusal_shown_on(show):
        reopening.reopen(instance(), campaign().id, _version())
    flash("Every task is now asked every question.")
    return go_to(".show")


@for_both("/download.<format>", "GET")
def download(format: str) -> ResponseReturnValue:
    name = f"{campaign().name} {'questionnaire' if in_questionnaire() else 'codebook'}"
    return send_table(name, *codebook_table(routes.questions()), format)


@for_both("/uploads", "POST")
def upload() -> ResponseReturnValue:
    with refusal_shown_on(show):
        return go_to(".check", upload_id=uploading.save(instance(), sent_files("codebook")))


@for_both("/uploads/<upload_id>", "GET", "POST")
def check(upload_id: str) -> ResponseReturnValue:
    with refusal_shown_on(show):
        reading = request.args.get("sheet"), request.args.get("encoding")
        try:
            table = uploading.table_of(instance(), upload_id, *reading)
        except SeveralSheets as several:
            return render("sheets", sheets=several.sheets)
        uploaded, notes = read_noting(table)
        change = routes.planned(lambda stored: merging.merged(stored, uploaded))
        if page := routes.consent_page(change, table=table, notes=notes, encodings=ENCODINGS):
            return page
        done = routes.carry_out(change)
        uploading.discard(instance(), upload_id)
        return done


@routes.questionnaire_pages.route("/responses", methods=["GET", "POST"])
def upload_responses() -> ResponseReturnValue:
    def page(problem: str | None = None, notes: list[str] | None = None) -> str:
        return render("responses", codebook=routes.questions(), problem=problem, notes=notes)

    if request.method == "GET":
        return page()
    with refusal_shown_on(page):
        if not (tables := uploaded_tables("responses")):
            raise UserError("Choose a table of responses first.")
        notes = profile_imports.import_profiles(
            instance(), campaign().id, tables[0], overwrite="overwrite" in request.form
        )
    return page(notes=notes)


def _version() -> int:
    return request.form.get("version", -1, type=int)
