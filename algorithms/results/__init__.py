"""What a study found: the table of labels, and figures over responses with their intervals."""
