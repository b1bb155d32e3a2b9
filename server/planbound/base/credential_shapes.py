"""Credentials that show by their own shape, or by the name before them, in any text. Each pattern takes linear time."""

import re
from functools import cache

from planbound.base.credential_names import (
    announces_credential,
    is_given_credential,
    is_setting,
    is_value,
    looks_like_credential,
    looks_random,
    may_name_credential,
)

MASK = "REDACTED"  # Letters only, so that a masked path, host or name is still one.

_QUERY_KEYS = frozenset(("key", "sig", "signature", "x-amz-signature", "x-goog-signature", "auth", "jwt", "pwd"))
_VALUE = r"""(?:\\"[^"\\]*+(?>(?:\\")?)|"(?>(?:[^"\\]++|\\.)*)"?|'[^']*+'?|(?>(?:[^\s"'`\\&;|<>)]|\\[^"])+))"""
_NAME = r"(?<![\w.-])(?P<name>[\w.-]++)"
_NAMED = (
    rf"""{_NAME}(?:["']?+[ ]*+=>[ ]*+(?=["'])|=(?!=)|:[-=](?=[^{{}}]{{1,256}}+\}})"""
    r"""|\\?+["'](?:[ ]*+:|\][ ]*+=(?!=))[ ]*+"""
    r"""|(?:[ ]++=|:)[ ]*+(?=\\?+["']\w)"""
    r"""|(?P<spaced>[ ]++=[ ]++|:?[ \t]++|:(?=[\w+/=-]{12,256}+(?![^\s"'`]))))"""
)
_SCHEME = r"(?>(?:(?:bearer|basic|token|digest|bot|apikey)[ ]++)?)"
_QUOTED = r"""["'\\]++)(?!\$)(?>(?:[^"'\\]++|\\[^"'])+)"""  # It closes the group that stays.
_NO_USER = (
    "(?:read|write|delete)(?:-tree)?|exec(?:-prefix)?|command|tool|secret|npm|jsr|file|link|workspace|patch|mailto|HEAD"
)
# A pattern is compiled only for text that holds one of the pieces before it. Its group stays, and the rest is masked.
_SHAPES = (
    (
        ("authorization", "cookie"),
        r"(?i)(\b(?:authorization|cookie)[\"']?:[ ]*+[\"']?" + _SCHEME + r")(?![$`])[^\"'`\\\n]++",
    ),
    (("bearer ",), r"(?i)(\bbearer[ ]++)(?=[a-z]*+[0-9._-]\w)[\w.~+/=-]++"),
    (("@",), r"(://[^\s/:@\"']*+:)(?!\$)[^\s/\"']{1,256}(?=@)"),
    (("@",), r"(://)[\w-]{20,}+(?=@)"),
    (
        ("@",),  # The same without a scheme, unless it is an effect, a package or an image.
        rf"((?<![\w/.:@-])(?>(?:net(?:-tree)?:)?)(?!(?:{_NO_USER}):)[\w.-]{{1,64}}+:)(?!\$)[^\s/,\"'`@]{{1,256}}+"
        r"(?=@(?!sha256:|latest\b|next\b|v[0-9])(?:[A-Za-z]|[0-9]{1,3}+(?:\.[0-9]{1,3}+){3}))",
    ),
    (
        ("-u",),
        r"((?<![\w-])(?:-u[ ]*+|--(?:proxy-)?user[ =]++)[\"']?[^\s:\"']{0,256}+:)(?![$/]|[0-9]{1,5}\b)[^\s\"']++",
    ),
    (("identified ",), rf"(?i)(\bidentified\s++(?:with\s++\w++\s++)?by\s++{_QUOTED}"),
    (
        ("user ", "role ", "login "),
        rf"(?i)(\b(?:create|alter)\s++(?:user|role|login)\b[^;]{{0,200}}?\bpassword[\s=]++{_QUOTED}",
    ),
    (("machine ",), r"(\bmachine\s++\S{1,256}+\s++login\s++\S{1,256}+\s++password\s++)(?!\$)[^\s\"'\\]++"),  # `.netrc`
    (("auth=(", "auth("), rf"((?:\bauth=|db\.auth|BasicAuth|DigestAuth)\([^,()]{{1,256}}+,[ ]*+{_QUOTED}"),
    (
        ("password>", "passphrase>", "secret>", "token>", "key>"),
        r"(?i)(<(?:password|passphrase|secret|token|api_?key)>)(?![$\s])[^<>]{1,256}+(?=</)",
    ),
    (("jdbc:oracle:",), r"(jdbc:oracle:\w{1,8}+:\w{1,128}+/)(?!\$)[^\s@]{1,256}+(?=@)"),
    (("pass:",), r"((?<![\w-])pass:)(?!\$)[^\s\"'`]++"),
    (
        ("hooks", "/bot"),
        r"(hooks\.slack\.com/services/\w++/\w++/|discord(?:app)?\.com/api/webhooks/[0-9]++/|/bot[0-9]{5,}+:)[\w-]++",
    ),
    (("-----begin",), r"(-----BEGIN [A-Z ]{0,24}PRIVATE KEY-----)[^-\"']++"),
    (
        (
            *("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "xox", "sk-", "k_live_", "k_test_"),
            *("akia", "asia", "aiza", "npm_", "hf_", "pypi-", "eyj"),
        ),
        r"(?<![\w-])()(?:gh[pousr]_[A-Za-z0-9]{20,}+|github_pat_\w{20,}+|glpat-[\w-]{20,}+|xox[abeprs]-[\w-]{10,}+"
        r"|sk-(?=[a-z-]*+[A-Z0-9])[\w-]{20,}+|[sr]k_(?:live|test)_\w{10,}+|(?:AKIA|ASIA)[A-Z0-9]{16}\b|AIza[\w-]{30,}+"
        r"|(?:npm|hf)_[A-Za-z0-9]{30,}+|pypi-AgE[\w-]{20,}+|eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*+)",
    ),
)
_PIECES = (*dict.fromkeys(piece for pieces, _ in _SHAPES for piece in pieces), "sig", "jwt")

_compiled = cache(re.compile)


def may_hold_credential(text: str) -> bool:
    """False only when neither a name nor a shape in the text gives one away."""
    lowered = text.lower()
    return may_name_credential(lowered) or any(map(lowered.__contains__, _PIECES))


def mask_shapes(text: str) -> str:
    lowered = text.lower()
    for pieces, pattern in _SHAPES:
        if any(map(lowered.__contains__, pieces)) and (":" in text or pieces != ("-u",)):
            text = _compiled(pattern).sub(rf"\g<1>{MASK}", text)
    has_name = may_name_credential(lowered) or "sig" in lowered or "jwt" in lowered
    return _mask_named(text) if has_name and any(map(text.__contains__, "=: \t")) else text


def _mask_named(text: str) -> str:
    pieces, position = [], 0
    for named in _compiled(_NAMED).finditer(text):
        name = named["name"]
        in_query = text[named.start() - 1 : named.start()] in ("?", "&") and name.lower() in _QUERY_KEYS
        is_telling = in_query or name.startswith("--") or is_given_credential(name, MASK)
        if named.start() < position or not is_telling:
            continue
        value = _compiled(_VALUE).match(text, named.end(), named.end() + 8192)
        if value and is_value(bare := value[0].strip("\\\"'")) and (in_query or _hides(named, bare)):
            end = value.end()
            if named[0].endswith((":-", ":=")):  # `${NAME:-default}`
                end = text.index("}", value.start())
            quote = next((mark for mark in ('\\"', '"', "'") if value[0].startswith(mark)), "")
            pieces += [text[position : value.start()], quote, MASK, quote if value[0].endswith(quote) else ""]
            position = end
    return "".join((*pieces, text[position:]))


def _is_line_of_settings(named: re.Match[str], value: str) -> bool:
    """A whole line such as `token: abc123` or `password = abc`, as against a line of code or of a search's output."""
    text, start, end = named.string, named.start(), named.end() + len(value)
    before = text[max(0, start - 32) : start].rpartition("\n")[2]
    if before.strip(" \t-") or text[end : end + 1] not in ("", "\n", "\r") or named["spaced"] == ":":
        return False
    is_code = not set(value).isdisjoint("([{") or value.lower() in ("none", "null", "true", "false")
    return not is_code and (named["name"].lower() == "password" or (len(value) > 5 and any(map(str.isdigit, value))))


def _hides(named: re.Match[str], value: str) -> bool:
    name, spaced = named["name"], named["spaced"]
    if name.startswith("-"):
        return announces_credential(name, value)
    # Prose says "the token expired" and "secret: none"; a header or a setting has a name of several words.
    if not looks_like_credential(name):
        return not spaced and is_given_credential(name, value)
    if not spaced or (spaced.strip() and _is_line_of_settings(named, value)):
        return True
    if spaced == ":":  # Also `secret:NAME`, and `token.py:12` in the output of a search.
        return name != "secret" and looks_random(value)
    if spaced[0] == ":" and ("-" in name or "_" in name or name.lower() in ("password", "apikey")):
        return True
    before = named.string[max(0, named.start() - 16) : named.start()].split()
    return is_setting("".join(before[-1:]), name, value)
