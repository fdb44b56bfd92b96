"""What a campaign's answers show, question by question."""
