"""Calls a lab's API as a program does: with a token and no cookie."""

from itertools import count

from crowdsift.app.services.admin import tokens

_numbers = count(1)


class Api:
    """`api.get("/campaigns", name="x")` and `api.post(path, body)` return test responses."""

    def __init__(self, lab, read_only=False, token=None):
        self.lab = lab
        self.token = token or tokens.create(lab.instance, f"test {next(_numbers)}", read_only)

    def send(self, method, path, body=None, headers=None, **options):
        return self.lab.app.test_client().open(
            f"/api/v1{path}",
            method=method,
            headers={"Authorization": f"Bearer {self.token}"} | (headers or {}),
            **({} if body is None else {"json": body}),
            **options,
        )

    def get(self, path, **query):
        return self.send("GET", path, query_string=query or None)

    def post(self, path, body=None, **options):
        return self.send("POST", path, body, **options)

    def put(self, path, body=None, **options):
        return self.send("PUT", path, body, **options)

    def patch(self, path, body=None, **options):
        return self.send("PATCH", path, body, **options)

    def delete(self, path, **query):
        return self.send("DELETE", path, query_string=query or None)

    def rows(self, path, **query):
        """The rows of every page of a list."""
        page = ok(self.get(path, **query))
        rest = self.rows(path, **query | {"cursor": page["next"]}) if page["next"] else []
        return page["rows"] + rest


def ok(response):
    assert response.status_code < 300, response.text
    return response.json


def done(response):
    """The job that a request started, which must have succeeded."""
    assert response.status_code == 202 and response.json["state"] == "done", response.text
    return response.json


def refusal(response):
    """The error of a request that was refused, or of a job that was asked for."""
    assert response.status_code != 202 and response.json.get("error"), response.text
    return response.json["error"]
