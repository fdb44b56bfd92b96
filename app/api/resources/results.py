"""Progress, labels, agreement and the report."""
