"""A blueprint for each area. A view parses its input, calls a service and renders."""
