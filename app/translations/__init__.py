"""The languages of annotators' pages. Each but English has a `.po` file in this folder."""

from pathlib import Path

FOLDER = Path(__file__).parent
ENGLISH = "en"
LANGUAGES = {
    ENGLISH: "English",
    "de": "German",
    "es": "Spanish",
    "fr": "French",
    "pt": "Portuguese (Brazil)",
    "zh": "Chinese (simplified)",
    "ja": "Japanese",
}
DECIMAL_COMMA = ("de", "es", "fr", "pt")  # Those that write one and a half as 1,5.
