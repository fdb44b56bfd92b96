"""Experiments that compare methods. Each returns a plain `Table`."""
