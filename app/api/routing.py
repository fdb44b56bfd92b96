"""What every resource needs: the routes' blueprint, the caller, and replies."""

from typing import Any

from flask import Response, current_app, g, request
from flask_openapi3.blueprint import APIBlueprint
from flask_openapi3.utils import parse_body
from pydantic import BaseModel

from crowdsift.app.api.schemas import Error
from crowdsift.app.instance import Instance
from crowdsift.app.services.admin import addresses

PREFIX = "/api/v1"
CAMPAIGN = "/campaigns/<id:campaign_id>"

# One blueprint for all, as flask-openapi3 describes a path from only the last one that has it.
routes = APIBlueprint(
    "v1",
    __name__,
    url_prefix=PREFIX,
    abp_security=[{"token": []}],
    abp_responses=dict.fromkeys((400, 401, 403, 404, 409, 413, 429, 507), Error),
    operation_id_callback=lambda *, name, path, method: name,
)


def instance() -> Instance:
    found: Instance = current_app.extensions["crowdsift"]
    return found


def sees_links() -> bool:
    """Whether the caller may see links and codes, with which one could answer or be paid."""
    return not g.token.read_only


def public_root() -> str:
    """What the links that people are given start with."""
    base = current_app.extensions["pages"].config["BASE_URL"]
    return addresses.root_for_links(instance(), base, request.url_root.rstrip("/"))


def link(endpoint: str, **values: Any) -> str | None:
    """The address of one of the pages, or None for a caller who may see no links."""
    path: str = current_app.extensions["pages"].url_map.bind("").build(endpoint, values)
    return public_root() + path if sees_links() else None


def reply(content: BaseModel, status: int = 200) -> Response:
    return Response(content.model_dump_json(), status, mimetype="application/json")


def unparsed_body(shape: type[BaseModel]) -> dict[str, Any]:
    """The `openapi_extensions` that describe a body which the route reads by itself.

    Parsing a large one in the server's own process would hold annotators up.
    """
    content, schemas = parse_body(shape)
    routes.components_schemas.update(schemas)
    return {"requestBody": {"content": content, "required": True}}
