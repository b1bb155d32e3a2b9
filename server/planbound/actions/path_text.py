"""What the text of a path says, whichever machine it is from."""

import re

Segments = tuple[str, ...]

DRIVE = re.compile(r"[A-Za-z]:(?:[/\\]|$)")
LINKED_BY_MACOS = (("private", "tmp"), ("private", "var"), ("private", "etc"))
_WINDOWS_TEMPORARY = ("appdata", "local", "temp")


def path_of_uri(text: str) -> str:
    """The path that a `file://` URI names; any other text as it is."""
    if text[:7].lower() != "file://":
        return text
    from urllib.parse import unquote  # Rare, and slow to import.

    host, _, path = unquote(text[7:]).partition("/")
    if DRIVE.match(host):
        return f"{host}/{path}"
    if host.lower() not in ("", "localhost"):
        return f"//{host}/{path}"
    return path if DRIVE.match(path) else "/" + path


def is_excluding_pathspec(text: str) -> bool:
    return re.match(r":[!^]|:\([^)]*exclude", text) is not None


def is_rooted(path: str) -> bool:
    return path.startswith(("\\", "~\\")) or DRIVE.match(path) is not None


def slashed(path: str) -> str:
    path = path.replace("\\", "/")
    if path.startswith(("//?/", "//./")):
        path = path[7:] if path[4:8].upper() == "UNC/" else path[4:]
    return f"/{path[0]}/{path[2:]}" if DRIVE.match(path) else path


def text_of(segments: Segments) -> str:
    return "/" + "/".join(segments)


def native_text_of(segments: Segments, windows: bool) -> str:
    if not windows or not segments:
        return text_of(segments)
    first = segments[0]
    return (f"{first.upper()}:\\" if len(first) == 1 else f"\\\\{first}\\") + "\\".join(segments[1:])


def unlinked(segments: Segments) -> Segments:
    return segments[1:] if segments[:2] in LINKED_BY_MACOS else segments


def home_depth(segments: Segments) -> int:
    """How many of these names make up a usual place of a home folder; 0 if they start with none."""
    if segments[:1] == ("root",):
        return 1
    if len(segments) > 1 and segments[0] in ("home", "Users"):
        return 2
    return 3 if len(segments) > 2 and len(segments[0]) == 1 and segments[1].lower() == "users" else 0


def temporary_depth(segments: Segments) -> int:
    """The same for a user's temporary folder on macOS or Windows."""
    if segments[:2] == ("var", "folders") and segments[4:5] == ("T",):
        return 5
    if len(segments) > 5 and home_depth(segments) == 3 and tuple(map(str.lower, segments[3:6])) == _WINDOWS_TEMPORARY:
        return 6
    return 0
