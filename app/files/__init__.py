"""Reading and writing the files that labs bring and take away."""
