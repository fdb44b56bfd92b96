"""The Flask application."""

import hashlib
import mimetypes
from collections.abc import MutableMapping
from datetime import timedelta
from pathlib import Path
from typing import Any

from flask import Flask
from flask.templating import Environment
from flask_wtf import CSRFProtect

from crowdsift.app.api import mounting
from crowdsift.app.instance import Instance
from crowdsift.app.limits import MAX_FORM_BYTES
from crowdsift.app.server import proxy
from crowdsift.app.services.admin import addresses
from crowdsift.app.views.admin import login, server
from crowdsift.app.views.campaigns import home, languages, overview, settings
from crowdsift.app.views.codebooks import codebook
from crowdsift.app.views.common import (
    errors,
    filters,
    guards,
    jobs,
    once,
    question_forms,
    translation,
)
from crowdsift.app.views.designs import designs
from crowdsift.app.views.domains import domains
from crowdsift.app.views.importing import answer_imports, task_imports
from crowdsift.app.views.planning import experiments, plans, rehearsals
from crowdsift.app.views.predictions import learning, prediction_files
from crowdsift.app.views.prompting import prompting
from crowdsift.app.views.proof import models
from crowdsift.app.views.recruiting import pay, recruiting, study
from crowdsift.app.views.results import results
from crowdsift.app.views.review import review
from crowdsift.app.views.tasks import gold, tasks
from crowdsift.app.views.teams import conflicts, recodes, reliability, reviewers, team
from crowdsift.app.views.training import training
from crowdsift.app.views.work import join, work
from crowdsift.app.views.workers import annotators

OWNER_AREAS = (
    home,
    designs,
    overview,
    task_imports,
    answer_imports,
    jobs,
    tasks,
    codebook,
    results,
    team,
    conflicts,
    reviewers,
    recodes,
    reliability,
    models,
    learning,
    prediction_files,
    prompting,
    domains,
    gold,
    annotators,
    recruiting,
    training,
    pay,
    plans,
    rehearsals,
    review,
    settings,
    languages,
    experiments,
    server,
)
PUBLIC_AREAS = (login, join, study, work)
# Windows takes these from its registry, where a script may be text/plain and would then not run.
STATIC_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


class _Templates(Environment):
    def make_globals(self, d: MutableMapping[str, Any] | None) -> MutableMapping[str, Any]:
        """Gives each template a plain copy of the globals, which are all set before any loads.

        Jinja's own ChainMap is walked at each render, and costs benchmarks/load.py a tenth.
        """
        return {**self.globals, **(d or {})}


def create_app(instance: Instance) -> Flask:
    for suffix, media_type in STATIC_TYPES.items():
        mimetypes.add_type(media_type, suffix)
    app = Flask(
        "crowdsift.app",
        instance_path=str(instance.folder),
        template_folder=Path(__file__).parent.parent / "templates",
    )
    app.jinja_environment = _Templates
    secret = instance.secret_key()
    app.config.update(
        SECRET_KEY=secret,
        # Browsers share cookies between ports, so two instances on one host need two names.
        SESSION_COOKIE_NAME="crowdsift-" + hashlib.sha256(secret.encode()).hexdigest()[:8],
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_REFRESH_EACH_REQUEST=False,
        PERMANENT_SESSION_LIFETIME=timedelta(days=365),
        WTF_CSRF_TIME_LIMIT=None,  # A page left open overnight must still submit.
        WTF_CSRF_SSL_STRICT=False,  # It compares hosts, which a proxy may rewrite.
        MAX_CONTENT_LENGTH=MAX_FORM_BYTES,
        MAX_FORM_MEMORY_SIZE=MAX_FORM_BYTES,
    )
    app.extensions["crowdsift"] = instance
    mounting.install(app)  # Before the proxy, which then takes the base URL’s path off first.
    proxy.install(app, addresses.base_url(instance))
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    guards.install(app)  # Before the CSRF check, which reads the request's body.
    CSRFProtect(app)
    once.install(app)
    filters.install(app)
    question_forms.install(app)
    translation.install(app)
    errors.install(app)
    for area in (*OWNER_AREAS, *PUBLIC_AREAS):
        app.register_blueprint(area.pages)
    guards.limit_rates(app)
    return app
