"""The table of a campaign's predictions, which an import reads back unchanged."""

from collections.abc import Iterator

from sqlmodel import select

from crowdsift.app.files.tables.writers import Cell
from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign, Task
from crowdsift.app.services.campaigns.exporting.export_table import Export, marked
from crowdsift.app.services.importing import steps
from crowdsift.app.services.tasks.choices import choice_texts
from crowdsift.app.storage.codebooks import load_codebook
from crowdsift.app.storage.coding import ONLY_NAME
from crowdsift.app.storage.predictions import predictors_of, read_predictions


def prediction_table(instance: Instance, campaign: Campaign) -> Export:
    def rows() -> Iterator[list[Cell]]:
        with steps.whole_view(instance, campaign.id) as (session, now):
            codebook, texts = load_codebook(session, now), choice_texts(session, now.id)
            tasks = dict(session.exec(select(Task.id, Task.name).where(Task.within(now))).all())
            models = {predictor.id: predictor.name for predictor in predictors_of(session, now.id)}
            for row in read_predictions(session, now.id, codebook):
                if codebook:
                    question = codebook.by_id[row.question_id]
                    said = [question.name, question.to_cell(row.value)]
                elif row.value in texts:
                    said = [ONLY_NAME, texts[row.value]]
                else:
                    continue
                model = models[row.predictor_id]
                yield [tasks[row.task_id], model, *said, row.confidence, row.rationale]

    columns = ["task", "model", "question", "label", "confidence", "rationale"]
    return marked(campaign, Export(columns, rows()))
