"""Turns tables of models’ labels into predictions."""
