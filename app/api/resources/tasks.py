"""Tasks, gold and predictions coming out."""
