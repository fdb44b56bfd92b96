"""A lab that has used every feature, with long, right-to-left and hostile text throughout.

Whatever an annotator must never see holds the word “secret”.
"""

import io
import sqlite3
from contextlib import closing

import pytest
from chat_server import ChatServer, completion
from coded import EVERY_TYPE, ask_once, coded_campaign, fill, give_gold, right_responses
from disputed import decide
from lab import Lab, parity, table, truth, wrong
from PIL import Image
from platform_study import Study
from recoding import send_back
from small_plans import keep_plans_small
from teams import invited_reviewer, with_team

from crowdsift.app.services.domains import reading, running

AWKWARD = "هل هذا العدد زوجي؟ <script>document.title='ran'</script> " + "Donaudampfschiff" * 6


def png(number):
    image = io.BytesIO()
    Image.new("RGB", (60, 40), (40, 90, number)).save(image, "png")
    return image.getvalue()


def rows_of(database):
    """{table: rows}, each row as a dict."""
    with closing(sqlite3.connect(database)) as connection:
        connection.row_factory = sqlite3.Row
        tables = connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
        return {
            name: [dict(row) for row in connection.execute(f'SELECT * FROM "{name}"')]
            for (name,) in tables.fetchall()
        }


def get_pages(app, **values):
    """The address of every GET route that these values are enough for."""
    return [
        address
        for rule in app.url_map.iter_rules()
        if "GET" in rule.methods and rule.arguments <= values.keys()
        for address in [rule.build({name: values[name] for name in rule.arguments})[1]]
    ]


class FullLab(Lab):
    def __init__(self, folder):
        super().__init__(folder)
        self._pictures()
        self._rounds()
        self._study()
        self._codebook()
        self._team()
        self._language_model()
        with pytest.MonkeyPatch.context() as quick:
            keep_plans_small(quick)
            quick.setattr(running, "in_other_process", lambda work, progress: work(progress))
            quick.setattr(reading, "load_embedder", lambda: (None, "There is no model."))
            self.rounds.page("/domains").press("Detect domains", subjects="Mathematics\nMusic")
            self.plan = self.owner.open("/plans").press("Make the plan", tasks=20, workers=3).url
            self.owner.open("/experiments").press("Run inference", study="convergence", seeds="2")
            self.experiment = self.owner.url
        self.owner.open("/server").press("Create", token_name=f"secret token {AWKWARD}")
        self.owner.open("/server").press("Add", name=f"secret owner {AWKWARD}")

    def _pictures(self):
        rows = [
            f"secret-id-{n},Is {n} even? {AWKWARD},secret-{parity(n)}-{n}.png,"
            f"{parity(n) if n < 6 else ''},secret why,secret domain {n % 2},secret note"
            for n in range(24)
        ]
        files = {f"secret-{parity(n)}-{n}.png": png(n) for n in range(24)}
        files["tasks.csv"] = "\n".join(
            ["id,text,image,gold,explanation,domain,note", *rows]
        ).encode()
        self.pictures = self.campaign(files, f"Pictures {AWKWARD}", starters=3)
        for name, choose in ((f"secret ann {AWKWARD}", truth), ("secret ben", wrong)):
            person = self.pictures.join(name)
            for _ in range(12):
                person.answer(choose)
            person.press("Send", note=f"secret flag {AWKWARD}").press("Skip")
        person.follow("Back").press("yes").follow("Back").press("no")
        self.pictures.page("/review/audit").press("yes")
        earlier = "".join(f"secret-id-{n},secret cy,{parity(n)}\n" for n in range(10, 16))
        self.upload("task,worker,label\n" + earlier, self.pictures)
        self.confirm()
        past = b"worker,domain,accuracy,tasks\nsecret di,Birds,0.9,20\nsecret ben,Birds,0.6,9"
        history = (io.BytesIO(past), "past.csv")
        self.pictures.page("/annotators")
        token = self.owner.page.select_one("[name=csrf_token]")["value"]
        self.owner.post(
            f"{self.pictures.url}/annotators/history", {"csrf_token": token, "history": history}
        )
        said = "".join(
            f"secret-id-{n},secret model {AWKWARD},yes,0.8,secret {AWKWARD}\n" for n in range(12)
        )
        guesses = io.BytesIO(f"task,model,label,confidence,rationale\n{said}".encode())
        self.pictures.page("/models/upload").press("Import predictions", files=(guesses, "m.csv"))
        self.annotator = self.pictures.join("Eve").answer()

    def _rounds(self):
        self.rounds = self.campaign(table(16, gold=12), "Rounds", starters=0)
        self.rounds.page("/settings").press(
            "Save instructions", instructions=f"**Read this.** {AWKWARD}"
        )
        self.rounds.train("rounds", candidates=4, keep=1, batch_size=4)
        people = [self.rounds.join(name).press("Start") for name in ("Fay", "Gus", "Hal", "Ida")]
        self.rounds.page("/training").press("Start round 1")
        for person, choose in zip(people, (truth, truth, wrong, wrong), strict=True):
            person.reload().practise(choose)
        self.wait(1)
        self.trainee = people[0].reload()
        self.trainee.answer_all()
        assert self.trainee.page.select_one(".lesson"), self.trainee.text
        self.candidates = people

    def _study(self):
        self.study = Study(self.campaign(table(6), "Study"), quota=3, bonus=0.5)
        self.participant = self.study.consent(1)
        self.participant.answer_all()
        self.study.campaign.page("/pay").press("Mark as paid")

    def _codebook(self):
        awkward = f'"{AWKWARD}",single,,"{AWKWARD}",,,,no,,,\n,,,other,,,,,,,\n'
        rows = "".join(f"secret-id-{n},Is {n} even?,secret group {n % 2}\n" for n in range(8))
        self.coded = coded_campaign(self, EVERY_TYPE + awkward, "id,text,note\n" + rows, "Coded")
        give_gold(self.coded, {"secret-id-0": {"even": "yes", "half": "0"}})
        ask_once(self.coded, "question,type,choice\nhand,single,left\n,,right\n")
        for name, hand in (("secret jo", "left"), ("Kit", "right")):
            self.coder = fill(self.coded.join(name), {"hand": hand}, "#questionnaire")
            for _ in range(5):
                fill(self.coder, right_responses(self.coder.task) | {"Any comment": AWKWARD})
        fill(self.coder.follow("Back"), {"Do you like": "a lot"}, "article form")
        self.coder.open(self.coder.url.removesuffix("/back"))

    def _language_model(self):
        tasks = "id,text,gold,explanation\nt0,Is 0 even?,yes,It halves.\nt1,Is 1 even?,,"
        made = self.campaign(tasks, "Asked")
        with ChatServer() as model:
            page = made.page("/models/prompt").press("Save", url=model.url, model="secret chat")
            page.press("Try it on 2 tasks")
            model.reply = lambda _: completion({"domain": "Music"})
            made.page("/domains").press("Ask secret chat", subjects="Mathematics\nMusic")

    def _team(self):
        tasks = "id,text\n" + "".join(f"secret-id-{n},Is {n} even? {AWKWARD}\n" for n in range(4))
        codebook = "question,type,choice\neven,single,yes|no\n"
        self.team = coded_campaign(self, codebook, tasks, "Team")
        first, self.recoder = with_team(self.team, (f"secret lu {AWKWARD}", "Mo")).values()
        first.answer_all(truth)
        self.recoder.answer_all(wrong)
        self.reviewer = invited_reviewer(self.team, "Rey")
        self.conflict = self.reviewer.follow("Start deciding").url
        decide(self.reviewer, "yes", f"secret reason {AWKWARD}")
        editor = self.owner.open(
            self.team.page("/questions").page.select_one("[aria-label='Edit even']")["href"]
        )
        editor.press("Save question", definition=AWKWARD, note=AWKWARD)
        send_back(self.team, "conflicts", "even")
        self.recoder.reload().press("Continue").answer(truth)
