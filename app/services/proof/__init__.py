"""How far models can be trusted, from a blind random sample."""
