"""Models’ predictions: storing and listing them, and learning a prior from them and the text."""
