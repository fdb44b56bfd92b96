"""Bringing models’ predictions into a campaign."""
