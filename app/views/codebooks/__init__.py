"""The pages on which a campaign's questions are built."""
