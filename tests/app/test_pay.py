import pytest
from lab import table, wrong
from platform_study import Study, prolific_id


def work(annotator, lab, tasks, minutes_each):
    for _ in range(tasks):
        lab.wait(minutes_each)
        annotator.answer()


def listed(campaign, name):
    return campaign.lab.owner.client.get(f"{campaign.url}/pay/{name}.txt").text


def test_time_and_pay_of_participants_and_colleagues(lab):
    campaign = lab.campaign(table(12), overlap=5)
    study = Study(campaign, quota=4, reward=1.5, bonus=0.25)
    work(study.consent(1), lab, 4, minutes_each=3)  # 12 minutes at 12 an hour come to 2.40.
    work(study.consent(2), lab, 4, minutes_each=1)
    work(study.consent(3), lab, 1, minutes_each=1)
    work(campaign.join("annotator1"), lab, 6, minutes_each=5)

    rows = campaign.export("pay")
    assert [row["outcome"] for row in rows] == [*["completed"] * 2, "not finished", "in-house"]
    assert [float(row["minutes"]) for row in rows] == [12, 4, 1, 30]
    assert [float(row["owed"]) for row in rows] == [0.9, 0.25, 0, 6]
    assert float(rows[0]["reward_per_hour"]) == pytest.approx(7.5, abs=0.01)
    assert listed(campaign, "bonuses") == f"{prolific_id(1)},0.90\n{prolific_id(2)},0.25\n"

    assert "15.55 is owed" in campaign.page("/pay").press("Work it out again", hourly_pay=24).text


def test_a_night_away_is_not_paid_for(lab):
    campaign = lab.campaign(table(12), overlap=5)
    colleague = campaign.join("annotator1")
    work(colleague, lab, 2, minutes_each=2)
    lab.wait(600)
    work(colleague.reload(), lab, 1, minutes_each=2)
    assert float(campaign.export("pay")[0]["minutes"]) == 6


def test_the_allowlist_holds_those_who_passed(lab):
    campaign = lab.campaign(table(60, gold=40), overlap=3)
    campaign.train("rolling", target=70, learning_tasks=40)
    study = Study(campaign, quota=0, screen_out_reward=0.2)
    study.consent(1).practise(wrong)
    study.consent(2).practise()
    study.consent(3).answer()
    campaign.join("annotator1").practise()
    assert listed(campaign, "allowlist") == f"{prolific_id(2)}\n"
    assert float(campaign.export("pay")[0]["reward"]) == 0.2
