"""The facts that a campaign’s report states."""
