"""Making, showing and revoking API tokens, on the Server page and by command."""

import json
import re
from copy import copy
from zipfile import ZipFile

import pytest
from api import Api
from click.testing import CliRunner
from full_lab import rows_of
from lab import PASSWORD, Visitor, fields_of

from crowdsift.app.cli import main
from crowdsift.app.errors import UserError
from crowdsift.app.services.admin import backups, owners, tokens


def shown(visitor):
    return [field["value"] for field in visitor.page.select("#tokens .copyable input")]


def made_on_the_page(visitor, name="notebook", **typed):
    [secret] = shown(visitor.open("/server").press("Create", token_name=name, **typed))
    return secret


def works(lab, secret):
    return {404: True, 401: False}[Api(lab, token=secret).get("/jobs/999").status_code]


def command(lab, *arguments):
    return CliRunner().invoke(main, [*arguments, "--instance", str(lab.folder)])


def co_owner(lab):
    lab.owner.open("/server").press("Add", name="Ben")
    ben = owners.everyone(lab.instance)[-1]
    visitor = Visitor(lab.app).open(f"/setup/{ben.setup_token}")
    return ben, visitor.press("Set password", password=PASSWORD)


def test_a_token_is_shown_once_and_is_stored_nowhere(lab, tmp_path):
    secret = made_on_the_page(lab.owner)
    assert works(lab, secret)
    assert secret not in lab.owner.open("/server").html and "notebook full" in lab.owner.text
    assert secret not in str(rows_of(lab.instance.db.path))
    backups.back_up(lab.instance, tmp_path / "lab.zip")
    with ZipFile(tmp_path / "lab.zip") as backup:
        assert not any(secret.encode() in backup.read(name) for name in backup.namelist())


def test_a_double_click_makes_one_token_and_shows_it_only_to_its_maker(lab):
    _, other = co_owner(lab)
    form, _ = lab.owner.open("/server").form("Create")
    sent = fields_of(form) | {"token_name": "notebook"}
    assert lab.owner.client.post("/server/tokens", data=sent).status_code == 303
    with lab.owner.client.session_transaction() as cookie:
        assert tokens.PREFIX not in str(dict(cookie))
    assert shown(other.open("/server")) == []
    [secret] = shown(lab.owner.post("/server/tokens", sent))
    assert works(lab, secret) and len(tokens.listed(lab.instance)) == 1


@pytest.mark.parametrize("name, problem", [(" Notebook", "already"), ("  ", "Please give")])
def test_a_token_needs_a_name_of_its_own(lab, name, problem):
    made_on_the_page(lab.owner)
    page = lab.owner.press("Create", token_name=name, read_only="on").page
    assert problem in page.select_one("#tokens [role=alert]").text
    assert page.select_one("[name=read_only]").has_attr("checked")
    assert len(tokens.listed(lab.instance)) == 1


def test_revoking_from_a_stale_page_spares_a_new_token_of_the_same_name(lab):
    first = made_on_the_page(lab.owner)
    stale = copy(lab.owner.follow("Revoke"))
    assert "replace those too" in stale.text and works(lab, first)
    assert "revoked" in lab.owner.press("Revoke").text and not works(lab, first)
    second = made_on_the_page(lab.owner, read_only="on")
    stale.press("Revoke", once="another tab")
    assert works(lab, second) and tokens.find(lab.instance, second).read_only


def test_the_page_says_when_a_token_was_last_used(lab):
    secret = made_on_the_page(lab.owner)
    assert "Made just now by owner" in lab.owner.text and "Never used." in lab.owner.text
    works(lab, secret)
    assert "Used in the last hour." in lab.owner.open("/server").text
    lab.clock.now += 3 * 86400
    assert "Last used about 3 days ago." in lab.owner.open("/server").text


@pytest.mark.parametrize("action, button", [("remove", "Remove"), ("reset", "Reset password")])
def test_shutting_an_owner_out_revokes_only_the_tokens_that_they_made(lab, action, button):
    ben, visitor = co_owner(lab)
    as_logged_in = owners.everyone(lab.instance)[-1]
    secrets = [made_on_the_page(visitor, "his"), made_on_the_page(lab.owner, "mine")]
    secrets.append(tokens.create(lab.instance, "by command"))
    lab.owner.open(f"/server/owners/{ben.id}/{action}")
    assert "1 API token that they made will be revoked: his" in lab.owner.text
    lab.owner.press(button)
    assert [works(lab, secret) for secret in secrets] == [False, True, True]
    with pytest.raises(UserError, match="logged out"):
        tokens.create(lab.instance, "just too late", by=as_logged_in)


def test_the_commands_make_list_and_revoke(lab):
    made = command(lab, "token", "create", "Étude", "--read-only")
    assert re.fullmatch(r"crowdsift_\w{48}\n", made.output)
    secret = made.stdout.strip()
    assert works(lab, secret)
    [row] = json.loads(command(lab, "token", "list", "--json").stdout)
    assert (row["name"], row["access"], row["last_used"]) == ("Étude", "read-only", "2027-01-15")
    again = command(lab, "token", "create", "étude")
    assert (again.exit_code, again.stdout) == (1, "") and "already" in again.stderr
    assert command(lab, "token", "revoke", "étude").exit_code == 0 and not works(lab, secret)
    assert "no token “étude”" in command(lab, "token", "revoke", "étude").stderr


def test_resetting_the_password_by_command_names_the_tokens_that_it_revokes(lab):
    secret = made_on_the_page(lab.owner)
    assert "revoked: “notebook”" in command(lab, "reset-password").stderr
    assert not works(lab, secret)


def test_a_restore_brings_back_the_tokens_of_its_time_and_names_them(lab, tmp_path):
    secret = made_on_the_page(lab.owner)
    backups.back_up(lab.instance, tmp_path / "lab.zip")
    command(lab, "token", "revoke", "notebook")
    lab.instance.close()
    said = command(lab, "restore", str(tmp_path / "lab.zip"), "--replace").stderr
    lab.restart()
    assert "even if they were revoked since: “notebook”" in said and works(lab, secret)
