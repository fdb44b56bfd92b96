"""The training demo: a made-up moth, told from two look-alikes by its eyespots and tails."""

from random import Random

from crowdsift.app.files.bundles import BundledFile
from crowdsift.app.files.tasks.rows import TaskRow

NAME = "Spot the Velmora moth"
CHOICES = ("Velmora", "Ossary", "Quillet")
INSTRUCTIONS = (
    "The **Velmora** is a rare moth, often mistaken for the **Ossary** and the **Quillet**. "
    "Look at each picture and say which of the three it shows.\n\n"
    "All three are made up, so you will have to guess at first. The feedback on your answers "
    "will teach you what to look for.\n\n"
    "No two moths are alike, and most of their differences mean nothing."
)

HAS_EYESPOTS_AND_TAILS = dict(
    zip(CHOICES, [(True, True), (True, False), (False, True)], strict=True)
)
_VERDICTS = {
    "Velmora": "Only the Velmora has both.",
    "Ossary": "Eyespots without tails mark the Ossary.",
    "Quillet": "Tails without eyespots mark the Quillet.",
}
_SUBTLE_BELOW = 0.55


def task_rows(seed: int = 0, tasks: int = 100, gold_tasks: int = 50) -> list[TaskRow]:
    """Species are balanced among the tasks with gold, and among the rest."""
    random = Random(seed)
    specimens = [(CHOICES[at % len(CHOICES)], at < gold_tasks) for at in range(tasks)]
    random.shuffle(specimens)
    return [
        _task(number, species, is_gold, random)
        for number, (species, is_gold) in enumerate(specimens, start=1)
    ]


def _task(number: int, species: str, is_gold: bool, random: Random) -> TaskRow:
    eyespots, tails = (
        random.uniform(0.3, 1) if present else 0 for present in HAS_EYESPOTS_AND_TAILS[species]
    )
    from crowdsift.app.demo.moth_drawing import draw_moth  # It loads Pillow.

    png = draw_moth(eyespots, tails, random)
    task_id = f"moth-{number:03}"
    return TaskRow(
        line=number,
        id=task_id,
        text="Which moth is this?",
        media=BundledFile(f"{task_id}.png", len(png), lambda: png),
        choices=(),
        gold=species if is_gold else None,
        explanation=_explanation(species, eyespots, tails) if is_gold else "",
        domain=None,
        extra={"reference": species},
    )


def _explanation(species: str, eyespots: float, tails: float) -> str:
    spot = "a small ringed eyespot" if eyespots < _SUBTLE_BELOW else "a large ringed eyespot"
    tail = "ends in a short tail" if tails < _SUBTLE_BELOW else "ends in a long tail"
    return (
        f"Each upper wing has {spot if eyespots else 'no eyespot'}, and each lower wing "
        f"{tail if tails else 'is rounded, with no tail'}. {_VERDICTS[species]}"
    )
