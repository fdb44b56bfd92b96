"""Forecasts of accuracy and cost for the ways a campaign could be run."""
