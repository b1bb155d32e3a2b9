"""Credentials that reach a program through its standard input."""

from collections.abc import Sequence

from planbound.base.credential_names import looks_like_credential

_FLAGS = frozenset(("--password-stdin", "--with-token", "--passphrase-fd", "chpasswd"))
_ASKING_PROGRAMS = frozenset(("passwd", "smbpasswd", "su", "kinit", "cryptsetup"))
_STORES = frozenset(("secret", "secrets"))
_STORING = frozenset(("set", "create", "put", "add"))


def reads_credential(words: Sequence[str]) -> bool:
    program = next((word for word in words[:2] if word != "sudo"), "")
    if {"passwd", "--stdin"} <= set(words):
        return True
    if program in _ASKING_PROGRAMS or (program == "read" and looks_like_credential(words[-1])):
        return True
    if "sudo" in words[:3] and any(map(_is_sudo_input, words[1:4])):
        return True
    is_stored = not _STORES.isdisjoint(words[:4]) and not _STORING.isdisjoint(words[:5])
    return is_stored or list(words[1:3]) == ["env", "add"] or not _FLAGS.isdisjoint(words)


def _is_sudo_input(word: str) -> bool:
    return word == "--stdin" or (word.startswith("-") and "S" in word and set(word[1:]) <= set("SkEHinsv"))


def passes_input_on(words: Sequence[str]) -> bool:
    names = [word.rpartition("/")[2] for word in words[:1]]
    return names == ["tr"] or (names in (["cat"], ["base64"]) and all(word.startswith("-") for word in words[1:]))


def piped_words(words: Sequence[str]) -> list[int]:
    """Where `echo`, `printf` or `yes` has what it prints."""
    names = (word.rpartition("/")[2] for word in words[:3])
    start = next((at for at, name in enumerate(names, 1) if name in ("echo", "printf", "yes")), len(words))
    return [at for at in range(start, len(words)) if words[at] not in ("-n", "-e", "%s", "%s\\n", "")]
