"""A campaign’s tables, for downloads, commands and the API."""
