"""Files going in, and media coming out."""
