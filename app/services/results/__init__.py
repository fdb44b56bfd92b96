"""What a campaign found, question by question and group by group."""
