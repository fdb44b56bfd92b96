"""What the demos hold: the ready designs, the moths, and a quiz of 100 questions in four domains.

A language model wrote the texts and their answers, so they are model-labelled. Sixteen of the
quiz's have `gold` and an explanation; `reference` holds the right answer to all of them.
"""

from pathlib import Path

QUESTIONS = Path(__file__).with_name("questions.csv")
