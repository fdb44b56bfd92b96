"""The experiments that compare methods, and their saved runs."""

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from crowdsift.app.errors import NotFound, UserError
from crowdsift.app.services import experiments, runs
from crowdsift.app.views.common import go_to, instance, send_table
from crowdsift.simulator.experiments.catalogue import EXPERIMENTS, MOST_SEEDS
from crowdsift.simulator.pools import READINGS

pages = Blueprint("experiments", __name__, url_prefix="/experiments")


@pages.route("", methods=["GET", "POST"])
def show() -> ResponseReturnValue:
    problem = None
    if request.method == "POST":
        experiment, study = request.form.get("experiment", ""), request.form.get("study", "")
        seeds, reading = request.form.get("seeds", ""), request.form.get("reading", READINGS[0])
        try:
            job = experiments.start(instance(), experiment, study, seeds, reading)
            return go_to(".run", job_id=job.id)
        except UserError as error:
            problem = str(error)
    page = render_template(
        "owner/experiments.html",
        catalogue=EXPERIMENTS,
        most_seeds=MOST_SEEDS,
        has_data=experiments.data_folder() is not None,
        saved=runs.saved(instance(), experiments.KIND),
        problem=problem,
    )
    return page, 400 if problem else 200


@pages.get("/<id:job_id>")
def run(job_id: int) -> str:
    job = runs.get(instance(), job_id, experiments.KIND)
    return render_template("owner/experiment.html", job=job)


@pages.get("/<id:job_id>/table.<format>")
def download(job_id: int, format: str) -> ResponseReturnValue:
    result = runs.get(instance(), job_id, experiments.KIND).result
    if not result:
        raise NotFound("This run has no results.")
    return send_table(result["name"], result["columns"], result["rows"], format)
