"""Rows going in: tasks, gold, answers and predictions."""
