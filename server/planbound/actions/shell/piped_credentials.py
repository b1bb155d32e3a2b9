"""Credentials that reach a program through its standard input."""

from collections.abc import Sequence

_FLAGS = frozenset(("--password-stdin", "--with-token", "--passphrase-fd", "--stdin", "chpasswd"))
_STORES = frozenset(("secret", "secrets"))
_STORING = frozenset(("set", "create", "put", "add"))


def reads_credential(words: Sequence[str]) -> bool:
    if "--stdin" in words and "passwd" not in words:
        return False
    is_stored = not _STORES.isdisjoint(words[:4]) and not _STORING.isdisjoint(words[:5])
    return is_stored or not _FLAGS.isdisjoint(words) or {"sudo", "-S"} <= set(words[:4])


def passes_input_on(words: Sequence[str]) -> bool:
    names = [word.rpartition("/")[2] for word in words[:1]]
    return names == ["tr"] or (names in (["cat"], ["base64"]) and all(word.startswith("-") for word in words[1:]))


def piped_words(words: Sequence[str]) -> list[int]:
    """Where `echo` or `printf` has what it prints."""
    names = (word.rpartition("/")[2] for word in words[:3])
    start = next((at for at, name in enumerate(names, 1) if name in ("echo", "printf")), len(words))
    return [at for at in range(start, len(words)) if words[at] not in ("-n", "-e", "%s", "%s\\n", "")]
