"""The ready designs, their files and their demos."""

from flask import Blueprint, render_template, send_file
from flask.typing import ResponseReturnValue

from crowdsift.app.demo.designs import DESIGNS, design_named
from crowdsift.app.services.designs import files, running
from crowdsift.app.views.common.pages import go_to, instance
from crowdsift.app.views.common.refusals import refusal_shown_on

pages = Blueprint("designs", __name__, url_prefix="/demos")


@pages.get("")
def show(problem: str | None = None) -> str:
    return render_template("designs/designs.html", designs=DESIGNS.values(), problem=problem)


@pages.post("/<design>")
def open_demo(design: str) -> ResponseReturnValue:
    chosen = design_named(design)
    with refusal_shown_on(show):
        made = running.open_demo(instance(), chosen)
    return go_to("campaigns.overview", campaign_id=made.id)


@pages.get("/<design>/codebook.csv")
def download_codebook(design: str) -> ResponseReturnValue:
    name, content = files.codebook_file(design_named(design))
    return send_file(content, as_attachment=True, download_name=name)


@pages.get("/<design>/tasks")
def download_tasks(design: str) -> ResponseReturnValue:
    name, content = files.example_file(design_named(design))
    return send_file(content, as_attachment=True, download_name=name)
