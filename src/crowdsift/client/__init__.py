"""Drive a running crowdsift server from Python, through its JSON API."""
