"""A study on a paid platform, as its owner sets it up and its participants arrive."""

from lab import Annotator

CODES = {
    "completed_code": "DONE1",
    "screened_out_code": "OUT22",
    "no_consent_code": "NAY33",
    "no_work_code": "FULL4",
}


def prolific_id(number):
    return f"5f{number:022x}"


class Study:
    def __init__(self, campaign, **settings):
        self.campaign = campaign
        self.save(consent="We keep **your answers**.", **(CODES | settings))

    def save(self, **settings):
        saved = self.campaign.page("/recruiting").press("Save", **settings)
        assert saved.status == 200, saved.text
        self.url = saved.page.select_one("#study-url")["value"]

    def arrive(self, participant):
        given = prolific_id(participant) if isinstance(participant, int) else participant
        link = self.url.replace("{{%PROLIFIC_PID%}}", given).replace("PARTICIPANT_ID", given)
        return Annotator(self.campaign.lab.app).open(link)

    def consent(self, participant):
        return self.arrive(participant).press("I agree")


def code_of(participant):
    shown = participant.page.select_one("#code")
    return shown and shown["value"]


def way_back(participant):
    link = participant.page.select_one("[data-follow]")
    return link and link["href"]
