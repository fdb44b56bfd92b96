"""The largest inputs accepted. Each is well above what a lab brings."""

MEGABYTE = 1024**2

MAX_FORM_BYTES = 2 * MEGABYTE
MAX_UPLOAD_BYTES = 8 * 1024 * MEGABYTE
MAX_TABLE_BYTES = 256 * MEGABYTE
MAX_JSON_BYTES = MAX_TABLE_BYTES
MAX_MEDIA_BYTES = 512 * MEGABYTE
MAX_ROWS = 5_000_000
MAX_COLUMNS = 2_000
MAX_TASKS = 500_000
MAX_CHOICES = 200
MAX_TASKS_TIMES_CHOICES = 10_000_000  # Inference takes about 100 bytes for each.
MAX_CONFUSION_CELLS = 25_000_000  # And about 40 for each of these.
MAX_TEXT_LENGTH = 100_000
MAX_NAME_LENGTH = 255
MAX_CHOICE_LENGTH = 2_000
MAX_ANSWERS_PER_TASK = 10_000
MAX_MONEY = 1_000_000
MAX_QUESTIONS = 200
MAX_CODEBOOK_CHOICES = 2_000  # Of all its questions together.
MAX_MODELS = 100
MAX_TEAM = 30
MAX_DEALT_TASKS = 100_000  # To all of a team together: a task with two coders counts twice.
MAX_PAGE_ROWS = 10_000
MAX_REQUESTS_A_MINUTE = 1_200  # For each API token.
MAX_REQUESTS_AT_ONCE = 4  # For all tokens together: half of the server’s threads.
