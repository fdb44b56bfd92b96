"""A German page with Arabic tasks, on a phone."""

from browsing import join
from lab import Lab
from playwright.sync_api import expect
from real_server import Server

POST = "RT @user: هذا المنتج رائع جدا!"


def test_scripts_speak_german_and_arabic_runs_right_to_left(tmp_path, new_page):
    lab = Lab(tmp_path / "lab")
    made = lab.campaign(f"id,text\n1,{POST}\n2,{POST}؟", choices="نعم,لا")
    lab.instance.close()
    server = Server(lab.folder)
    try:
        page = new_page(viewport={"width": 360, "height": 740}, has_touch=True)
        join(page, made.join_url.replace("http://localhost", server.url), "Ann")
        server.command("campaign", "set", "Numbers", "--language", "de")
        page.reload()
        for part in (".task-text", ".choices"):
            expect(page.locator(part)).to_have_css("direction", "rtl")
        skip, flag = (page.locator(f"[data-key={key}]").bounding_box() for key in "sf")
        assert skip["height"] >= 48 and skip["width"] >= 88
        assert flag["x"] - skip["x"] - skip["width"] >= 10
        page.get_by_text("Ihr persönlicher Link").click()
        page.locator("[data-copy]").press("Enter")
        expect(page.locator("[data-copy]")).to_have_text("Kopiert")
        page.context.set_offline(True)
        page.get_by_role("button", name="Überspringen").press("Enter")
        expect(page.locator("#offline")).to_contain_text("Die Verbindung ist unterbrochen")
    finally:
        server.kill()
