"""A named team: dealing its tasks, its conflicts, recodes and reliability."""
