"""The page of ready designs."""
