"""The images and audio that browsers show. SVG is absent because it can carry scripts."""

MEDIA_TYPES = {
    ".avif": "image/avif",
    ".bmp": "image/bmp",
    ".gif": "image/gif",
    ".jfif": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".jpg": "image/jpeg",
    ".png": "image/png",
    ".webp": "image/webp",
    ".aac": "audio/aac",
    ".flac": "audio/flac",
    ".m4a": "audio/mp4",
    ".mp3": "audio/mpeg",
    ".oga": "audio/ogg",
    ".ogg": "audio/ogg",
    ".opus": "audio/ogg",
    ".wav": "audio/wav",
}

# Known so that they are refused by name, and do not vanish from a folder unnoticed.
UNSHOWABLE_SUFFIXES = frozenset(
    {".aif", ".aiff", ".avi", ".heic", ".heif", ".mov", ".mp4", ".svg", ".tif", ".tiff", ".wma"}
)
MEDIA_SUFFIXES = UNSHOWABLE_SUFFIXES.union(MEDIA_TYPES)


def suffix_of(name: str) -> str:
    _, dot, ending = name.strip().rpartition(".")
    return f".{ending.lower()}" if dot else ""
