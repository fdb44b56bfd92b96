"""The types of question, and the codebook that lists a study's questions."""
