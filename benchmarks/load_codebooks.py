"""The codebooks that the load benchmarks use, and what a simulated annotator responds."""

from collections.abc import Sequence
from random import Random

ONE_QUESTION = """\
question,type,choice
tone,single,negative
,,neutral
,,positive
"""
TEN_QUESTIONS = """\
question,type,prompt,choice,show_if,required,min,max,opinion
tone,single,What is its tone?,negative,,,,,
,,,neutral,,,,,
,,,positive,,,,,
about,multi,What is it about?,room,,,,,
,,,staff,,,,,
,,,food,,,,,
,,,price,,,,,
,,,place,,,,,
refund,single,Does it ask for a refund?,yes,tone = negative,,,,
,,,no,,,,,
stay,single,What kind of stay was it?,business,,,,,
,,,family,,,,,
,,,couple,,,,,
,,,alone,,,,,
genuine,single,Is it genuine?,yes,,,,,
,,,no,,,,,
stars,scale,How many stars does it amount to?,1,,,,,
,,,2,,,,,
,,,3,,,,,
,,,4,,,,,
,,,5,,,,,
helpful,scale,How helpful is it?,not,,,,,yes
,,,somewhat,,,,,
,,,very,,,,,
nights,number,How many nights?,,,,0,100,
anger,number,How angry is it?,,,,0,100,
summary,text,Sum it up.,,,yes,,,
"""


def respond(
    task: int, kind: str, choices: Sequence[str], accuracy: float, random: Random
) -> list[str]:
    """A response to a question of that type, as the choices ticked or the text typed."""
    right = random.random() < accuracy
    if kind == "text":
        return [f"What item {task} says, in a few words."]
    if kind == "number":
        return [str(task % 90 + random.randint(0, 10))]
    at = task + (0 if right else random.randrange(1, len(choices)))
    ticked = {at, task + 1} if kind == "multi" else {at}
    return sorted({choices[tick % len(choices)] for tick in ticked})
