"""The OpenAPI file, and the reference page that is drawn from it. Neither needs a token."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from flask import Blueprint, current_app, render_template, request
from markdown_it import MarkdownIt
from markupsafe import Markup

from crowdsift.app.api import openapi
from crowdsift.app.api.routing import PREFIX

pages = Blueprint("reference", __name__, url_prefix=PREFIX)

Schema = dict[str, Any]
_NULL = {"type": "null"}
_MARKDOWN = MarkdownIt("commonmark", {"html": False})


@dataclass(frozen=True)
class Field:
    name: str
    kind: Markup
    required: bool
    description: str
    default: str | None


@pages.get("/openapi.json")
def document() -> Schema:
    described: Schema = current_app.extensions["openapi"]
    return described | {"servers": [{"url": request.script_root or "/"}]}


@pages.get("/docs")
def page() -> str:
    described = document()
    groups: dict[str, list[Schema]] = {name: [] for name in openapi.GROUPS}
    for path, methods in described["paths"].items():
        for method, operation in methods.items():
            route = {"method": method.upper(), "path": path.removeprefix(PREFIX), **operation}
            groups[operation["tags"][0]].append(route)
    return render_template(
        "api/reference.html",
        introduction=described["info"]["description"],
        root=request.script_root + PREFIX,
        groups=groups,
        shapes=described["components"]["schemas"],
        errors=openapi.ERRORS,
        fields_of=_fields,
        parameters_of=_parameters,
        kind_of=_kind,
        prose=lambda text: Markup(_MARKDOWN.render(text)),
    )


def _fields(shape: Schema) -> Iterator[Field]:
    for name, schema in shape.get("properties", {}).items():
        yield _field(name, schema, name in shape.get("required", ()))


def _parameters(operation: Schema) -> Iterator[Field]:
    for parameter in operation.get("parameters", ()):
        if parameter["in"] == "query":
            schema = parameter["schema"]
            # An address cannot hold the null that stands for leaving it out.
            schema = schema | {"anyOf": [s for s in schema.get("anyOf", ()) if s != _NULL]}
            yield _field(parameter["name"], schema, parameter.get("required", False))


def _field(name: str, schema: Schema, required: bool) -> Field:
    default = None if schema.get("default") in (None, "", [], {}) else json.dumps(schema["default"])
    return Field(name, _kind(schema), required, schema.get("description", ""), default)


def _kind(schema: Schema) -> Markup:
    """A schema in a few words, with a link to each shape that it names."""
    if "$ref" in schema:
        return Markup('<a href="#shape-{0}">{0}</a>').format(schema["$ref"].rpartition("/")[2])
    if alternatives := schema.get("anyOf") or schema.get("oneOf"):
        return Markup(" or ").join(map(_kind, alternatives))
    if "enum" in schema:
        return Markup(", ").join(Markup("<code>{}</code>").format(v) for v in schema["enum"])
    if schema.get("type") == "array":
        return Markup("list of ") + _kind(schema.get("items", {}))
    return Markup.escape("file" if schema.get("format") == "binary" else schema.get("type", "any"))
