"""The forms that set up a language model and start a run."""

from wtforms import BooleanField, StringField, TextAreaField

from crowdsift.app.services.prompting.endpoint import RULES
from crowdsift.app.views.common.base_form import OwnerForm
from crowdsift.app.views.common.fields import decimal_field, integer_field


class SetupForm(OwnerForm):
    rules = RULES

    url = StringField(
        "Address",
        description="For Ollama, http://localhost:11434/v1; for llama.cpp, the port is 8080.",
        default="",
    )
    model = StringField("Model", description="Its name at that address.", default="")
    text = TextAreaField("Prompt", default="")
    sends_images = BooleanField("Send tasks’ images too; the model must be able to read them")
    input_price = decimal_field("Price of a million tokens sent ($)", "Optional, for the cost.")
    output_price = decimal_field("Price of a million tokens written ($)")


class RunForm(OwnerForm):
    rules = RULES

    limit = integer_field("The most tasks to send", "Blank sends all that are left.")
    concurrency = integer_field("Requests at once")
    timeout = decimal_field("Seconds to wait for a reply")
    max_tokens = integer_field("Tokens in a reply, at most", "Reasoning models need thousands.")
