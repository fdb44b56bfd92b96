"""An annotator has a page of the first release open while the server is upgraded."""

from contextlib import closing

from browsing import press_and_wait
from first_release import cookies_of, unpack
from playwright.sync_api import expect
from real_server import Server

from crowdsift.app.instance import Instance
from crowdsift.app.web import create_app


def test_their_answer_is_kept_and_todays_page_takes_over(new_page, tmp_path):
    left = unpack(tmp_path)
    old, server, page = left["pages"]["task"], Server(tmp_path / "lab"), new_page()
    try:
        with closing(Instance(server.folder)) as instance:
            [(name, value)] = cookies_of(create_app(instance), old).items()
        page.context.add_cookies([{"name": name, "value": value, "url": server.url}])
        page.route(
            server.url + old["url"], lambda r: r.fulfill(body=old["html"], content_type="text/html")
        )
        page.route(
            f"{server.url}/static/*",
            lambda r: r.fulfill(path=tmp_path / r.request.url.rsplit("/", 1)[1]),
        )
        for file, text in left["static"].items():
            (tmp_path / file).write_text(text)
        page.goto(server.url + old["url"])
        expect(page.locator("#desk")).to_contain_text("1 answered")
        page.unroute_all()

        with page.expect_event("load"):
            page.keyboard.press("1")
        expect(page.locator("#card")).to_contain_text("2 answered")
        press_and_wait(page, "1")
        expect(page.locator("#card")).to_contain_text("3 answered")
    finally:
        server.kill()
    assert "Traceback" not in server.log.read_text()
