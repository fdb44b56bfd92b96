from flask import Request


class JsonRequest(Request):
    pass
