"""The JSON API: a second Flask application, with tokens in place of cookies."""
