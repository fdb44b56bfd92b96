"""The demo campaign: 100 general-knowledge questions in four domains.

A language model wrote the questions and their answers, so they are model-labelled. Sixteen have
`gold` and an explanation; `reference` holds the right answer to all of them.
"""

from pathlib import Path

QUESTIONS = Path(__file__).with_name("questions.csv")
