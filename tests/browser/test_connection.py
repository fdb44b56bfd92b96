"""Dropped connections, two tabs, the back button and stale pages: each answer is stored once."""

import csv
import sqlite3
from contextlib import closing

import pytest
from browsing import answer_by_key, join, press_and_wait
from lab import table
from playwright.sync_api import expect


@pytest.fixture
def link(server, tmp_path):
    (tmp_path / "tasks.csv").write_text(table(5))
    options = ["--choices", "yes,no", "--answers-per-task", 1]
    return server.command(
        "campaign", "create", "N", tmp_path / "tasks.csv", *options
    ).stdout.strip()


def stored(server):
    exported = server.command("export", "N", "--answers").stdout
    return [row["label"] for row in csv.DictReader(exported.splitlines())]


def test_an_answer_given_offline_is_sent_when_the_connection_returns(server, link, new_page):
    page = join(new_page(), link, "Ann")
    page.context.set_offline(True)
    page.keyboard.press("2")
    expect(page.locator("#offline")).to_contain_text("not saved yet")
    page.keyboard.press("1")
    assert stored(server) == []
    page.context.set_offline(False)
    expect(page.locator(".tally")).to_contain_text("1 answered")
    expect(page.locator("#offline")).to_be_empty()
    assert stored(server) == ["no"]


def test_an_answer_whose_reply_was_lost_is_not_stored_twice(server, link, new_page):
    def lose_the_reply(route):
        route.fetch()
        route.abort()

    page = join(new_page(), link, "Ann")
    page.route("**/answer", lose_the_reply, times=1)
    page.keyboard.press("2")
    expect(page.locator(".tally")).to_contain_text("1 answered")
    assert stored(server) == ["no"]


def test_two_tabs(server, link, new_page):
    first = join(new_page(), link, "Ann")
    second = first.context.new_page()
    second.goto(link)
    press_and_wait(first, "1")
    press_and_wait(second, "2")
    expect(second.get_by_role("status")).to_contain_text("already done")
    expect(second.locator(".task-text")).to_have_text(first.locator(".task-text").inner_text())
    assert stored(server) == ["yes"]


@pytest.mark.parametrize("scripts", [True, False])
def test_the_back_button_shows_no_task_that_is_done(server, link, new_page, scripts):
    page = join(new_page(java_script_enabled=scripts), link, "Ann")
    done = page.locator(".task-text").inner_text()
    page.get_by_role("button", name="yes").click()
    expect(page.locator(".tally")).to_contain_text("1 answered")
    page.go_back()
    expect(page.locator(".tally")).to_contain_text("1 answered")
    expect(page.locator(".task-text")).not_to_have_text(done)
    page.get_by_role("button", name="no").click()
    expect(page.locator(".tally")).to_contain_text("2 answered")
    assert stored(server) == ["yes", "no"]


def test_a_page_left_open_past_its_lease_and_a_restart(server, link, new_page):
    page = join(new_page(), link, "Ann")
    server.kill()
    with closing(sqlite3.connect(server.folder / "crowdsift.sqlite3")) as database, database:
        database.execute("UPDATE lease SET issued_at = issued_at - 86400, expired = 1")
    server.start()
    answer_by_key(page)
    expect(page.locator(".tally")).to_contain_text("1 answered")
    assert len(stored(server)) == 1
