"""The algebra's errors. Their codes are stable."""

from typing import Literal

from planbound.base.errors import PlanboundError

ScopeCode = Literal[
    "EmptyPath",
    "AbsolutePath",
    "ParentTraversal",
    "AmbiguousSeparator",
    "InvalidPattern",
    "EmptyProgram",
    "InvalidHost",
    "EmptyMethodSet",
    "InvalidMethod",
    "EmptySecret",
    "InvalidEffect",
    "InvalidCondition",
]
PermitCode = Literal[
    "EmptyPermitId",
    "EmptyPlan",
    "InvalidCallLimit",
    "InvalidByteLimit",
    "InvalidExpiry",
    "InvalidTotal",
    "EmptyInvocationId",
    "InvalidLogicalTime",
    "InvalidByteCost",
    "ChildAuthorityExceeded",
]


class ScopeError(PlanboundError, ValueError):
    """An effect is not well formed. `suggestion` is the expression that was probably meant."""

    def __init__(self, code: ScopeCode, message: str, suggestion: str | None = None) -> None:
        super().__init__(code, message, suggestion)
        self.code = code
        self.message = message
        self.suggestion = suggestion

    def __str__(self) -> str:
        return self.message


class PermitError(PlanboundError, ValueError):
    """A permit, a check or a delegation is not acceptable."""

    def __init__(self, code: PermitCode, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message
