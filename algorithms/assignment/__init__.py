"""Task assignment: which open tasks a worker should get next."""
