"""Everything a worker does through their personal link."""
