"""The Flask application."""

import hashlib
from datetime import timedelta
from pathlib import Path

from flask import Flask
from flask_wtf import CSRFProtect

from crowdsift.app import proxy
from crowdsift.app.instance import Instance
from crowdsift.app.limits import MAX_FORM_BYTES
from crowdsift.app.services import addresses
from crowdsift.app.views import (
    annotators,
    answer_imports,
    campaigns,
    domains,
    errors,
    experiments,
    filters,
    gold,
    guards,
    home,
    imports,
    jobs,
    join,
    login,
    plans,
    recruiting,
    rehearsals,
    review,
    server,
    settings,
    study,
    tasks,
    training,
    work,
)

OWNER_AREAS = (
    home,
    campaigns,
    imports,
    answer_imports,
    jobs,
    tasks,
    domains,
    gold,
    annotators,
    recruiting,
    training,
    plans,
    rehearsals,
    review,
    settings,
    experiments,
    server,
)
PUBLIC_AREAS = (login, join, study, work)


def create_app(instance: Instance) -> Flask:
    app = Flask(
        "crowdsift.app",
        instance_path=str(instance.folder),
        template_folder=Path(__file__).parent.parent / "templates",
    )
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
    proxy.install(app, addresses.base_url(instance))
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    guards.install(app)  # Before the CSRF check, which reads the request's body.
    CSRFProtect(app)
    filters.install(app)
    errors.install(app)
    for area in (*OWNER_AREAS, *PUBLIC_AREAS):
        app.register_blueprint(area.pages)
    guards.limit_rates(app)
    return app
