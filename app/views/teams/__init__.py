"""Pages of a campaign that a named team codes."""
