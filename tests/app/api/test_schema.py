"""Schemathesis sends each route valid and invalid requests, made from the OpenAPI file."""

import os

import pytest
import schemathesis
from api import Api
from coded import coded_campaign
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st
from lab import Lab, table
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from crowdsift.app.api import guards

# For a longer search, raise the first and change the second.
EXAMPLES = int(os.environ.get("SCHEMATHESIS_EXAMPLES", 6))
SEED = int(os.environ.get("SCHEMATHESIS_SEED", 1))
CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]
ROWS = {
    "tasks": {"id": "t2", "text": "Is 9 even?", "choices": "yes|no", "gold": "no"},
    "gold": {"task": "t2", "gold": "yes"},
    "answers": {"task": "t1", "worker": "Cy", "label": "no", "seconds": 3},
    "predictions": {"task": "t1", "model": "m", "label": "no", "confidence": 0.5},
    "decisions": {"task": "t3", "decision": "no", "reason": "It is odd"},
    "codebook": {"question": "why", "type": "text", "choice": None, "required": "no"},
}
SCALARS = st.none() | st.booleans() | st.integers() | st.floats(-1e300, 1e300) | st.text()
CELLS = SCALARS | st.lists(SCALARS, max_size=2) | st.dictionaries(st.text(), SCALARS, max_size=2)


def rows_like(row):
    """Copies of a good row, each with at most one cell replaced."""
    change = st.dictionaries(st.sampled_from(list(row)), CELLS, max_size=1)
    return st.lists(change.map(lambda changed: row | changed), min_size=1, max_size=2)


@pytest.fixture(scope="module")
def fuzzed(tmp_path_factory):
    """A lab with a plain campaign and one with a codebook."""
    lab = Lab(tmp_path_factory.mktemp("fuzzed"))
    lab.campaign(table(4, gold=1)).join("Ana").answer_all()
    coded_campaign(lab, name="Coded").join("Ben")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(guards, "MAX_REQUESTS_A_MINUTE", 10**6)
        yield lab
    lab.instance.close()


def test_no_request_gets_a_server_error_or_a_reply_outside_the_schema(fuzzed):
    schema = schemathesis.openapi.from_wsgi("/api/v1/openapi.json", fuzzed.app)
    schema.validate()
    headers = {"Authorization": f"Bearer {Api(fuzzed).token}"}
    operations = [found.ok() for found in schema.get_all_operations()]
    # Reads come after the changes, and so meet whatever those have stored.
    operations.sort(key=lambda operation: {"GET": 1, "DELETE": 2}.get(operation.method.upper(), 0))
    succeeded = set()

    @seed(SEED)
    @settings(
        max_examples=EXAMPLES,
        derandomize=False,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(data=st.data())
    def send(operation, mode, data):
        case = data.draw(operation.as_strategy(generation_mode=mode))
        if mode is GenerationMode.POSITIVE or data.draw(st.integers(0, 4)) < 4:
            # Random ids would seldom get past a 404.
            known = {name: data.draw(st.integers(1, 2)) for name in case.path_parameters or ()}
            case.path_parameters = known
        row = operation.method.upper() != "GET" and ROWS.get(operation.path.split("/")[-1])
        if row and mode is GenerationMode.POSITIVE and data.draw(st.booleans()):
            # Nor would random rows get past the search for their columns.
            case.body = {"rows": data.draw(rows_like(row))}
        if case.call_and_validate(headers=headers, checks=CHECKS).status_code < 300:
            succeeded.add(operation.label)

    for operation in operations:
        for mode in GenerationMode:
            send(operation, mode)
    assert len(succeeded) >= 20, {operation.label for operation in operations} - succeeded
