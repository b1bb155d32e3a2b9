"""Telling other tools' `.plan` files from ours. Only a known signature counts, so a plan with a typo stays ours."""

import os
import re

HEAD_BYTES = 64 * 1024
_BINARY = (b"PK\x03\x04", b"\x1f\x8b", b"tfplan", b"ftrt", b"ptrt")  # Terraform's zip, gzip, old Terraform, TensorRT
_SIGNATURE = re.compile(
    rb"""^[ \t]*%[ \t]*(?:syntax-version|project)[ \t]*=  # Sqitch
    | ^(?:\x1b\[[0-9;]*m)*(?:(?:Terraform|OpenTofu)[ ](?:used|will|has)[ ]|No[ ]changes\.)  # Their printed plans
    | \A\s*(?:\{\s*"[^"\n]*"\s*:|<\?xml)  # JSON, such as QGroundControl's, and XML
    | \A\s*(?:;[^\n]*\n\s*)*(?:[0-9.]+:[ ]*)?\([\w -]+\)  # PDDL
    """,
    re.MULTILINE | re.VERBOSE,
)
_OUR_STATEMENT = re.compile(
    rb'^[ \t]*(?:(?:allow|ask|deny)[ \t]+[a-z-]+:|(?:within|use|trace|against)[ \t]+")', re.IGNORECASE | re.MULTILINE
)


def is_foreign(data: bytes) -> bool:
    head = data[:HEAD_BYTES].removeprefix(b"\xef\xbb\xbf")
    return head.startswith(_BINARY) or (_SIGNATURE.search(head) is not None and not _OUR_STATEMENT.search(head))


def is_foreign_file(path: str) -> bool:
    """A file that cannot be read is not known to be another tool's."""
    try:
        if not os.path.isfile(path):
            return False
        with open(path, "rb") as file:
            return is_foreign(file.read(HEAD_BYTES))
    except OSError:
        return False
