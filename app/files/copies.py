"""Telling apart things that have the same name."""

from collections.abc import Container


def free_name(wanted: str, taken: Container[str]) -> str:
    """`wanted`, or if that is taken the first of "wanted (2)", "wanted (3)" … that is not."""
    name, copy = wanted, 1
    while name in taken:
        copy += 1
        name = f"{wanted} ({copy})"
    return name
