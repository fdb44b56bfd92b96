"""A codebook as a table, and the rules that every codebook keeps."""
