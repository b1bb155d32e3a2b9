"""Which names announce a credential: of variables, options, headers and settings."""

import re
from functools import lru_cache

_ALWAYS = (
    *("TOKEN", "SECRET", "PASSWORD", "PASSWD", "PASSPHRASE", "CREDENTIAL", "CREDENTIALS"),
    *("APIKEY", "AUTHKEY", "ACCESSKEY", "SECRETKEY", "PRIVATEKEY", "SSHPASS", "DBPASS", "STOREPASS"),
)
_AS_LAST_WORD = frozenset(("KEY", "PASS", "PWD", "PW", "PAT", "AUTH", "DSN"))
_ORDINARY_KEYS = frozenset(
    ("PUBLIC", "PUB", "CACHE", "SORT", "PRIMARY", "FOREIGN", "PARTITION", "IDEMPOTENCY", "PROJECT", "ISSUE", "OBJECT")
)
_ABOUT_A_CREDENTIAL = frozenset(
    (
        *("FILE", "PATH", "DIR", "URL", "URI", "NAME", "TYPE", "ID", "ARN", "ENDPOINT", "STDIN", "HELPER", "ENV"),
        *("COUNT", "LIMIT", "LENGTH", "SIZE", "BUDGET", "USAGE", "TTL", "EXPIRY", "TIMEOUT"),
    )
)
# Words after which come a setting's name and its value.
_SETTERS = ("set", "setx", "setenv", "config", "--global", "--local", "--arg", "-gx", "-Ux")
_RANDOM = r"(?:(?=[^A-Z]*+[A-Z])(?=[^a-z]*+[a-z])(?=[^0-9]*+[0-9])(?>(?:hv[sb]\.)?)[\w+/=-]{12,}+|[0-9a-f]{24,}+)"
_STEMS = ("token", "secret", "pass", "key", "cred", "auth", "pw", "pat", "dsn", "bearer")


def may_name_credential(lowered: str) -> bool:
    """A quick test of text in lower case, which spares most of it the patterns and their compiling."""
    return any(map(lowered.replace("path", "").replace("patch", "").__contains__, _STEMS))


def looks_like_credential(variable_name: str) -> bool:
    """Whether a variable, flag or key of this name usually holds a credential."""
    return len(variable_name) <= 128 and _is_credential_name(variable_name)


@lru_cache(maxsize=1024)
def _is_credential_name(name: str) -> bool:
    if not may_name_credential(name.lower()) or not re.fullmatch(r"[\w.-]+", name):
        return False
    words = [word.upper() for word in re.findall(r"[A-Z]?[a-z]++|[A-Z]++", name)]
    if not words or words[-1] in _ABOUT_A_CREDENTIAL or words[0] in ("NO", "MAX"):
        return words[-3:] == ["ACCESS", "KEY", "ID"]
    if any(word.endswith(_ALWAYS) for word in words):
        return True
    return len(words) > 1 and words[-1] in _AS_LAST_WORD and words[-2] not in _ORDINARY_KEYS


def is_given_credential(name: str, value: str) -> bool:
    """Of `name=value`. A bare `PASS` or `PWD` is as often a count, a result or a folder, so there the value tells."""
    if name.lower() in ("pass", "pw", "pwd"):
        return len(value) > 5 and value[0] not in "/.~$(" and value[1] != ":" and not value.isdigit()
    return looks_like_credential(name)


def is_value(text: str) -> bool:
    """A reference to a variable gives nothing away, and neither does a wildcard."""
    if text.startswith("$"):
        return not re.match(r"\$(?:\(|\{(?!\w++:?[-=][^}$])|[A-Za-z_]\w*+$)", text)
    return bool(text.strip("*"))


def looks_random(text: str) -> bool:
    return re.fullmatch(_RANDOM, text) is not None


def announces_credential(flag: str, value: str) -> bool:
    if not flag.startswith("-") or value.startswith("-") or not is_value(value):
        return False
    if flag in ("--key", "--auth", "--pass"):
        return flag != "--key" or (len(value) > 7 and set(value).isdisjoint("/.,"))
    return flag == "--oauth2-bearer" or looks_like_credential(flag)


def is_setting(before: str, name: str, value: str) -> bool:
    """Whether these words are like `set api_key VALUE`, or a telling name is followed by what looks like a key."""
    if value.startswith("-") or not looks_like_credential(name.rpartition(":")[2]) or not is_value(value):
        return False
    return before in _SETTERS or looks_random(value)
