"""Judging the labels and the people behind them."""
