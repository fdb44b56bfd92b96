"""The routes, by resource. Each parses, calls the same service as the page, and renders."""
