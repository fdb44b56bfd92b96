"""Annotators' pages in Japanese, where any Latin word but the owner's own is English left over."""

import re

import pytest
from building import add, agree, change
from coded import ask_once, coded_campaign, fill, give_gold, right_responses
from lab import Annotator, table, truth, wrong
from platform_study import Study
from recoding import coded_team, send_back
from sqlmodel import select

from crowdsift.app.models import Campaign, CodebookVersion
from crowdsift.app.services.campaigns import named_settings

OWNERS_WORDS = """Numbers Ann Ben Is even yes no it Which divide three four neither What is half of
Do you like not at all somewhat lot Any comment How can tell digit halving big small Age Be kind We
keep your answers Prolific digits one two odd many"""
NAMES = "crowdsift ID Enter Cookie"
ALLOWED = {*OWNERS_WORDS.split(), *NAMES.split()}
SPOKEN = ("aria-label", "placeholder", "alt", "title")


@pytest.fixture(autouse=True)
def shown(monkeypatch):
    """Checks each page that an annotator gets while this list has a first entry."""
    pages, show = [], Annotator._show

    def checked(visitor, response):
        show(visitor, response)
        if pages:
            page = visitor.page
            said = [tag.get(name, "") for tag in page(True) for name in SPOKEN]
            said = " ".join([visitor.text, *said, *page.body.attrs.values()])
            assert not set(re.findall(r"\b[A-Za-z]{2,}\b", said, re.ASCII)) - ALLOWED
            assert page.html["lang"] == "ja"
        return visitor

    monkeypatch.setattr(Annotator, "_show", checked)
    return pages


@pytest.fixture
def in_japanese(shown):
    def switch(made, **settings):
        named_settings.change(made.lab.instance, made.id, {"language": "ja", **settings})
        shown.append(made)
        return made

    return switch


def join(made, name="Ann"):
    return Annotator(made.lab.app).open(made.join_url).press("参加する", name=name)


def test_from_joining_through_training_to_the_end(lab, in_japanese):
    made = lab.campaign(table(8, gold=4))
    made.train("train", learning_tasks=2, batch_size=2)
    in_japanese(made, instructions="Be kind", starters=0, check_rate=0)
    for name, problem in ((" ", "名前を入力"), ("Ann " * 99, "文字以内"), ("Ann\tBen", "1行")):
        assert problem in join(made, name).text
    ann = join(made).press("開始")
    assert "すでに使われています" in join(made).text
    assert "2問中1問正解" in ann.answer(truth).answer(wrong).text
    assert "トレーニングは終了" in ann.press("続ける").text
    assert "報告ありがとう" in ann.press("送信", note="odd").text
    ann.answer().press("スキップ").follow("戻る").follow("戻る")
    assert "2件前" in ann.text and "回答を変更しました" in ann.answer(wrong).text
    home = ann.url
    assert "フォームが不完全" in ann.press("スキップ", lease="").text
    assert "Cookie" in ann.post(f"{home}/skip", {}).text
    ann.open(home).answer_all()
    assert "すべて完了" in ann.text
    for state, heading in (("paused", "一時停止中"), ("closed", "終了しました")):
        named_settings.change(lab.instance, made.id, {"state": state})
        assert heading in ann.reload().text
    assert "ログアウトしました" not in ann.press("このブラウザからログアウト").text


def test_a_codebooks_hints_faults_and_feedback(lab, in_japanese):
    made = coded_campaign(lab, screening="train", learning_tasks=1, batch_size=1)
    give_gold(made, {"t0": {"even": "yes", "factors": "three|four", "half": "0"}})
    ask_once(made, "question,type,prompt,min\nage,number,Age,18")
    ann = join(in_japanese(made))
    assert "数値は18以上で" in fill(ann, {"Age": 3}, "#questionnaire").text
    fill(ann, {"Age": 30}, "#questionnaire")
    fill(ann, {"Is it even": "yes", "Which": ["three", "neither"], "What is": "1,500"})
    assert "3件の質問" in ann.text and "カンマなし" in ann.text
    fill(ann, right_responses(ann.task) | {"Which": ["three"], "What is": 1})
    assert "許容範囲" in ann.text and "あなたの回答は" in ann.text


def test_a_paid_study_from_consent_to_the_code(lab, in_japanese):
    made = lab.campaign(table(2))
    study = Study(made)
    in_japanese(made)
    assert "参加者ID" in study.arrive("").text
    assert "保存されていません" in study.arrive(1).press("同意しない").text
    participant = study.arrive(2).press("同意する")
    participant.answer_all()
    assert "Prolificに戻る" in participant.text


def test_a_team_reads_of_changes_made_in_english_and_recodes(lab, in_japanese):
    made, ann, _ = coded_team(lab)
    agree(change(made, "even", choice_1="odd", definition="Be kind"))
    send_back(made, "conflicts", "even")
    in_japanese(made)
    assert "「no」は「odd」に変わりました" in ann.reload().text
    assert "もう一度コーディング" in ann.press("続ける").text


def test_changes_stored_before_there_were_languages_are_still_told(lab):
    made, ann, _ = coded_team(lab)
    agree(add(made, "digits", "number"), reopen="no")
    with lab.instance.db.write() as session:
        session.exec(select(CodebookVersion)).one().phrases = None
        session.get_one(Campaign, made.id).language = "ja"
    assert "“digits” is new." in ann.reload().text


def test_a_changed_task_is_announced_above_the_card_in_any_language(lab, in_japanese):
    made = in_japanese(lab.campaign(table(2)))
    ann = join(made)
    made.page("/settings").press("Save choices", added_choice="odd")
    assert "変更された" in ann.answer().page.select_one("#card > .note.warning:first-child").text


def test_a_dead_link_speaks_the_browsers_language(lab):
    client = lab.app.test_client()
    for accepted, words in (
        ("pt-BR,en;q=0.5", "não funciona"),
        ("nl,en;q=0.8,de;q=0.5", "not work"),
    ):
        assert words in client.get("/work/gone", headers={"Accept-Language": accepted}).text


def test_a_campaign_without_tasks_does_not_say_that_all_is_done(lab):
    made = lab.campaign(table(2))
    with lab.instance.db.write() as session:
        campaign = session.get_one(Campaign, made.id)
        campaign.size, campaign.revision = 0, campaign.revision + 1
    lab.restart()
    assert "There are no tasks yet" in made.join("Ann").text


@pytest.mark.parametrize("language", ["de", "es", "fr", "pt"])
def test_a_point_or_comma_that_could_group_thousands_is_refused(lab, language):
    made = coded_campaign(lab, "question,type,prompt\nsize,number,Size", table(3))
    ask_once(made, "question,type,prompt\npay,number,Pay")
    ann = made.join("Ann")
    named_settings.change(lab.instance, made.id, {"language": language})
    assert "1500" in fill(ann, {"Pay": "1.500"}, "#questionnaire").text
    fill(ann, {"Pay": "1500"}, "#questionnaire")
    for typed, meanings in (("1.500", {"1500", "1,5"}), ("-2,125", {"-2125", "-2,1250"})):
        fault = fill(ann, {"Size": typed}).page.select_one(".at-fault").text
        assert meanings <= set(re.findall(r"-?\d+(?:,\d+)?", fault))
    for typed in ("0.125", "1.5", "2,1250"):
        assert not fill(ann, {"Size": typed}).page.select(".at-fault")

    # What the page itself fills in is never ambiguous.
    back = ann.open(ann.page.select_one("a[href*=back]")["href"])
    assert not fill(back, {}).page.select(".at-fault")
    stored = lab.owner.client.get(f"{made.url}/answers.csv").text
    assert all(f",{number}" in stored for number in ("0.125", "1.5", "2.125"))


def test_in_english_a_point_is_always_a_decimal_point(lab):
    made = coded_campaign(lab, "question,type,prompt\nsize,number,Size", table(2))
    assert not fill(made.join("Ann"), {"Size": "1.500"}).page.select(".at-fault")
