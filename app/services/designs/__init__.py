"""Ready designs: their files, and demos of them with simulated annotators."""
