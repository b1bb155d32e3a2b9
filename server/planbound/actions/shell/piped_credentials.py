"""Credentials that reach a program through its standard input."""

from collections.abc import Sequence

_FLAGS = frozenset(("--password-stdin", "--with-token", "--passphrase-fd", "--stdin", "chpasswd"))


def reads_credential(words: Sequence[str]) -> bool:
    if "--stdin" in words and "passwd" not in words:
        return False
    return not _FLAGS.isdisjoint(words) or {"sudo", "-S"} <= set(words[:4]) or {"secret", "set"} <= set(words[:4])


def piped_words(words: Sequence[str]) -> list[int]:
    """Where `echo` or `printf` has what it prints."""
    start = next((at for at, word in enumerate(words[:3], 1) if word in ("echo", "printf")), len(words))
    return [at for at in range(start, len(words)) if words[at] not in ("-n", "-e", "%s", "%s\\n", "")]
