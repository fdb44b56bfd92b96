"""The owner's pages for recruiting from a platform, and for pay."""

from collections import Counter

from flask import Response, flash, render_template
from flask.typing import ResponseReturnValue

from crowdsift.app.errors import UserError
from crowdsift.app.services.recruiting import pay, studies
from crowdsift.app.views.common import campaign, campaign_pages, go_to, instance, public_url
from crowdsift.app.views.forms import CORRECT_THE_FIELDS
from crowdsift.app.views.recruiting_forms import PayForm, StudyForm

pages = campaign_pages("recruiting", __name__)


@pages.route("/recruiting", methods=["GET", "POST"])
def show() -> ResponseReturnValue:
    study = studies.find(instance(), campaign().id)
    form, problem = StudyForm(obj=study or studies.draft(campaign().id)), None
    if form.is_submitted():
        try:
            if not form.validate():
                raise UserError(CORRECT_THE_FIELDS)
            studies.save(instance(), campaign().id, form.settings())
            flash("Saved.")
            return go_to(".show")
        except UserError as error:
            problem = str(error)
    link = study and public_url("study.arrive", study_token=study.token)
    slips = pay.payslips(instance(), campaign()) if study else []
    page = render_template(
        "owner/recruiting.html",
        study=study,
        study_url=study and f"{link}{studies.query_to_paste(study)}",
        outcomes=Counter(slip.outcome for slip in slips if slip.worker.is_recruited),
        form=form,
        problem=problem,
    )
    return page, 400 if problem else 200


@pages.post("/recruiting/link")
def replace_link() -> ResponseReturnValue:
    studies.replace_link(instance(), campaign().id)
    flash("The old study URL no longer works. Paste the new one into your platform.")
    return go_to(".show")


@pages.route("/pay", methods=["GET", "POST"])
def pay_sheet() -> ResponseReturnValue:
    form = PayForm(obj=campaign())
    if form.validate_on_submit():
        pay.set_hourly_pay(instance(), campaign().id, form.data["hourly_pay"])
        return go_to(".pay_sheet")
    page = render_template("owner/pay.html", slips=pay.payslips(instance(), campaign()), form=form)
    return page, 400 if form.errors else 200


@pages.get("/pay/<any(allowlist, bonuses):name>.txt")
def download_list(name: str) -> ResponseReturnValue:
    return Response(pay.LISTS[name](instance(), campaign()), mimetype="text/plain")
