"""Hiding credentials in text that is shown or logged. Every pattern runs in linear time."""

import json
import re
from collections.abc import Sequence
from functools import cache, lru_cache

MASK = "REDACTED"  # Letters only, so that a masked path, host or name is still one.

_ALWAYS = ("TOKEN", "SECRET", "PASSWORD", "PASSWD", "PASSPHRASE", "APIKEY", "CREDENTIAL", "CREDENTIALS")
_AS_LAST_WORD = frozenset(("KEY", "PASS", "PWD", "PAT", "AUTH", "DSN"))
_ORDINARY_KEYS = frozenset(
    ("PUBLIC", "PUB", "CACHE", "SORT", "PRIMARY", "FOREIGN", "PARTITION", "IDEMPOTENCY", "PROJECT", "ISSUE", "OBJECT")
)
_ABOUT_A_CREDENTIAL = frozenset(
    (
        *("FILE", "PATH", "DIR", "URL", "URI", "NAME", "TYPE", "ID", "ARN", "ENDPOINT", "STDIN", "HELPER", "ENV"),
        *("COUNT", "LIMIT", "LENGTH", "SIZE", "BUDGET", "USAGE", "TTL", "EXPIRY", "TIMEOUT"),
    )
)
_QUERY_KEYS = frozenset(("key", "sig", "signature", "x-amz-signature", "x-goog-signature", "auth", "jwt", "pwd"))
_USER_FLAGS = frozenset(("-u", "--user", "--proxy-user"))
# Programs that take a password after a flag that means something else to others.
_PASSWORD_FLAGS = {
    **dict.fromkeys(("sshpass", "login", "mongo", "mongosh", "twine"), ("-p",)),
    "redis-cli": ("-a",),
    "sqlcmd": ("-P",),
    "secret": ("-b", "--body"),  # gh secret set
}
_AFTER_PASSWORD_FLAG = "|".join(
    rf"{program}\b[^\n|;&]{{0,256}}?[ ](?:{'|'.join(flags)})" for program, flags in _PASSWORD_FLAGS.items()
)
_SETTERS = ("set", "config", "--global", "--local")  # Words after which come a setting's name and its value.

_HINT = (
    r"token|secret|pass|key|cred|auth|pwd|pat\b|dsn|cookie|bearer|sig|jwt|@|-u|-p|-a |[_-]\w{10}|akia|asia|aiza|eyj"
    r"|curl|login|hooks|/bot|sudo"
)
_RANDOM = r"(?:(?=[^A-Z]*+[A-Z])(?=[^a-z]*+[a-z])(?=[^0-9]*+[0-9])(?>(?:hv[sb]\.)?)[\w+/=-]{12,}+|[0-9a-f]{24,}+)"
_VALUE = r"""(?:\\"[^"\\]*+(?>(?:\\")?)|"(?>(?:[^"\\]++|\\.)*)"?|'[^']*+'?|(?>(?:[^\s"'`\\&;|<>)]|\\[^"])+))"""
_ITEM = (
    r'(?:"(?>(?:[^"\\]++|\\.)*)"|(?>(?:[^\s",`]++|`(?![.,;:)]?+(?:\s|$)))*))'  # A closing backtick is not part of it.
)
_EFFECT = rf'\b(exec(?:-prefix)?:|(?:(?:read|write|delete)(?:-tree)?|tool|secret):(?="))({_ITEM}(?>(?:,{_ITEM})*))'
_CONDITION_VALUE = r'"(?>(?:[^"\\]++|\\.)*)"|[^"+\[\]]++'
_CONDITION = r',([\w.-]++)=((?>(?:"(?>(?:[^"\\]++|\\.)*)"|[^\s",`]++|`(?![.,;:)]?+(?:\s|$)))+))'
_TOOL_CALL = rf'\btool:(?>(?:"(?>(?:[^"\\]++|\\.)*)"|[^\s",`]{{1,256}}+))((?>(?:{_CONDITION})+))'
_NAME = r"(?<![\w.-])(?P<name>[\w.-]++)"
_NAMED = (
    rf"""{_NAME}(?:=(?!=)|\\?+["']:[ ]*+|(?:[ ]++=|:)[ ]*+(?=\\?+["']\w)"""
    r"""|(?P<spaced>[ ]++=[ ]++|:?[ \t]++|:(?=[\w+/=-]{12,256}+(?![^\s"'`]))))"""
)
_SCHEME = r"(?>(?:(?:bearer|basic|token|digest|bot|apikey)[ ]++)?)"
_UNNAMED = (
    r"(?i)(\b(?:authorization|cookie)[\"']?:[ ]*+[\"']?" + _SCHEME + r")(?![$`])[^\"'`\\\n]++",
    r"(?i)(\bbearer[ ]++)(?=[a-z]*+[0-9._-]\w)[\w.~+/=-]++",
    r"(://[^\s/:@\"']*+:)(?!\$)[^\s/\"']{1,256}(?=@)",
    r"(://)[\w-]{20,}+(?=@)",
    r"((?<![\w-])(?:-u[ ]*+|--(?:proxy-)?user[ =]++)[\"']?[^\s:\"']{0,256}+:)(?![$/]|[0-9]{1,5}\b)[^\s\"']++",
    r"(\b(?:mysql|mariadb)[\w-]{0,16}+[^\n|;&]{0,256}?[ ]-p[\"']?)(?!\$)[^\s\"']++",
    rf"(\b(?:{_AFTER_PASSWORD_FLAG})[ ]*+[\"']?)(?![$-])(?:(?<=[\"'])[^\s\"']++|[^\s\"';|&]++)",
    r"(\bcurl\b[^\n|;&]{0,256}?[ ](?:-[a-zA-Z]{1,8}u[ ]++[\"']?[^\s:\"']{0,256}+:|(?:-b|--cookie)[ ]++[\"']?[\w.-]++=))"
    r"(?!\$)[^\s\"']++",
    r"(\b(?:echo|printf)[ ]++(?>(?:(?:-n|[\"']?%s[\"']?)[ ]++)?)[\"']?)(?!\$)[^\s\"'|]{1,4096}+"
    r"(?=[\"']?[ ]*+\|[^\n|;&]{0,256}?(?:--password-stdin|--with-token|sudo -S|secret set))",
    r"((?<![\w-])pass:)(?!\$)[^\s\"'`]++",
    r"(<<<[ ]*+[\"']?)(?!\$)[^\s\"'<]++(?=[^\n;&]{0,64}?(?:--password-stdin|--with-token|sudo -S))",
    r"((?:--password-stdin|--with-token|sudo -S)[^\n|;&<]{0,256}+<<<[ ]*+[\"']?)(?!\$)[^\s\"']++",
    r"(\bvault login[ ]++)(?![$-])[\w.-]++(?!=)",
    r"(hooks\.slack\.com/services/\w++/\w++/|discord(?:app)?\.com/api/webhooks/[0-9]++/|/bot[0-9]{5,}+:)[\w-]++",
    r"(-----BEGIN [A-Z ]{0,24}PRIVATE KEY-----)[^-\"']++",
    r"(?<![\w-])()(?:gh[pousr]_[A-Za-z0-9]{20,}+|github_pat_\w{20,}+|glpat-[\w-]{20,}+|xox[abeprs]-[\w-]{10,}+"
    r"|sk-(?=[a-z-]*+[A-Z0-9])[\w-]{20,}+|[sr]k_(?:live|test)_\w{10,}+|(?:AKIA|ASIA)[A-Z0-9]{16}\b|AIza[\w-]{30,}+"
    r"|(?:npm|hf)_[A-Za-z0-9]{30,}+|pypi-AgE[\w-]{20,}+|eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*+)",
)

_compiled = cache(re.compile)


def mask_credentials(text: str) -> str:
    """Mask a shell line, a message or an effect as it is spelled. A masked effect still parses."""
    if not _compiled(_HINT).search(text.lower()):
        return text
    pieces, position = [], 0
    for call in _compiled(_TOOL_CALL).finditer(text):
        pieces += [_mask_text(text[position : call.start(1)]), _compiled(_CONDITION).sub(_mask_condition, call[1])]
        position = call.end()
    return "".join((*pieces, _mask_text(text[position:])))


def _mask_condition(condition: re.Match[str]) -> str:
    """Value by value, so that one credential does not take the arguments after it along."""
    name, value = condition.groups()
    if any(map(looks_like_credential, name.split("."))) and value not in ("none", "true", "false", "*", "{}", "[]"):
        return f",{name}={MASK}"
    return f",{name}={_compiled(_CONDITION_VALUE).sub(_mask_value, value)}"


def _mask_value(found: re.Match[str]) -> str:
    if not found[0].startswith('"'):
        return _mask_plain(found[0])
    try:
        value = json.loads(found[0], strict=False)
    except ValueError:
        return _mask_plain(found[0])
    masked = _mask_text(value)
    return (
        found[0]
        if masked == value
        else json.dumps(masked, ensure_ascii=not masked.isprintable()).replace("*", "\\u002a")
    )


def _mask_text(text: str) -> str:
    pieces, position = [], 0
    for effect in _compiled(_EFFECT).finditer(text):
        pieces += [_mask_plain(text[position : effect.start()]), effect[1], _mask_items(effect[2])]
        position = effect.end()
    return "".join((*pieces, _mask_plain(text[position:])))


def masked_arguments(argv: Sequence[str]) -> tuple[str, ...]:
    masked: list[str] = []
    password_flags: tuple[str, ...] = ()
    is_mysql, previous, earlier = False, "", ""
    for argument in argv:
        name, equals, value = argument.partition("=")
        user, colon, password = argument.partition(":")
        is_login = (earlier, previous) == ("vault", "login") and not equals and not argument.startswith("-")
        is_announced = (is_login or previous in password_flags) and _is_value(argument)
        if is_announced or _announces_credential(previous, argument) or _is_setting(earlier, previous, argument):
            masked.append(MASK)
        elif previous in _USER_FLAGS and colon and _is_value(password) and not password.isdigit():
            masked.append(f"{user}:{MASK}")
        elif is_mysql and argument.startswith("-p") and _is_value(argument[2:]):
            masked.append("-p" + MASK)
        elif equals and previous not in ("-c", "-lc") and _is_value(value) and looks_like_credential(name):
            masked.append(f"{name}={MASK}")
        else:
            masked.append(_mask_plain(argument))
        program = argument.rpartition("/")[2]
        password_flags = _PASSWORD_FLAGS.get(program, password_flags)
        is_mysql = is_mysql or program.startswith(("mysql", "mariadb"))
        earlier, previous = previous, argument
    return tuple(masked)


def looks_like_credential(variable_name: str) -> bool:
    """Whether a variable, flag or key of this name usually holds a credential."""
    return len(variable_name) <= 128 and _is_credential_name(variable_name)


@lru_cache(maxsize=1024)
def _is_credential_name(name: str) -> bool:
    if not _compiled(r"[\w.-]+").fullmatch(name):
        return False
    words = [word.upper() for word in _compiled(r"[A-Z]?[a-z]++|[A-Z]++").findall(name)]
    if not words or words[-1] in _ABOUT_A_CREDENTIAL or words[0] in ("NO", "MAX"):
        return words[-3:] == ["ACCESS", "KEY", "ID"]
    if any(word.endswith(_ALWAYS) for word in words):
        return True
    return len(words) > 1 and words[-1] in _AS_LAST_WORD and words[-2] not in _ORDINARY_KEYS


def _is_value(text: str) -> bool:
    """A reference to a variable gives nothing away."""
    return bool(text) and not _compiled(r"\$(?:[{(]|[A-Za-z_]\w*+$)").match(text)


def _announces_credential(flag: str, value: str) -> bool:
    if not flag.startswith("-") or value.startswith("-") or not _is_value(value):
        return False
    if flag in ("--key", "--auth", "--pass"):
        return flag != "--key" or (len(value) > 7 and not _compiled(r"[/.,]").search(value))
    return flag == "--oauth2-bearer" or looks_like_credential(flag)


def _is_setting(before: str, name: str, value: str) -> bool:
    """Whether these words are like `set api_key VALUE`, or a telling name is followed by what looks like a key."""
    if value.startswith("-") or not looks_like_credential(name.rpartition(":")[2]) or not _is_value(value):
        return False
    return before in _SETTERS or _compiled(_RANDOM).fullmatch(value) is not None


def _mask_items(spelled: str) -> str:
    items = [match[1] for match in _compiled(rf"(?:^|,)({_ITEM})").finditer(spelled)]
    try:
        argv = [json.loads(item, strict=False) if item.startswith('"') else item for item in items]
    except ValueError:
        return _mask_plain(spelled)
    masked = masked_arguments(argv)
    if list(masked) == argv:
        return spelled
    return ",".join(
        item if new == old else json.dumps(new, ensure_ascii=not new.isprintable()) if item[0] == '"' else new
        for item, old, new in zip(items, argv, masked, strict=True)
    )


def _mask_plain(text: str) -> str:
    if not _compiled(_HINT).search(text.lower()):
        return text
    for pattern in _UNNAMED:
        text = _compiled(pattern).sub(rf"\g<1>{MASK}", text)
    pieces, position = [], 0
    for named in _compiled(_NAMED).finditer(text):
        name = named["name"]
        in_query = text[named.start() - 1 : named.start()] in ("?", "&") and name.lower() in _QUERY_KEYS
        if named.start() < position or not (in_query or name.startswith("--") or looks_like_credential(name)):
            continue
        value = _compiled(_VALUE).match(text, named.end(), named.end() + 8192)
        if value and _is_value(bare := value[0].strip("\\\"'")) and (in_query or _hides(named, bare)):
            quote = next((mark for mark in ('\\"', '"', "'") if value[0].startswith(mark)), "")
            pieces += [text[position : value.start()], quote, MASK, quote if value[0].endswith(quote) else ""]
            position = value.end()
    return "".join((*pieces, text[position:]))


def _hides(named: re.Match[str], value: str) -> bool:
    name, spaced = named["name"], named["spaced"]
    if name.startswith("-"):
        return _announces_credential(name, value)
    # Prose says "the token expired" and "secret: none"; a header or a setting has a name of several words.
    if not spaced:
        return True
    if spaced == ":":  # Also `secret:NAME`, and `token.py:12` in the output of a search.
        return name != "secret" and _compiled(_RANDOM).fullmatch(value) is not None
    if spaced[0] == ":" and ("-" in name or "_" in name or name.lower() in ("password", "apikey")):
        return True
    before = named.string[max(0, named.start() - 16) : named.start()].split()
    return _is_setting("".join(before[-1:]), name, value)
