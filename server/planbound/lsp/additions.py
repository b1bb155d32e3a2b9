"""What the server adds to LSP: names and parameters. `docs/protocol.md` describes them."""

from dataclasses import dataclass

CHECK_TRACES = "planbound.checkTraces"
SHOW_DIFF = "planbound.showDiff"
ADD_TRACE = "planbound.addTrace"
APPLY_FIX = "planbound.applyFix"
COMMANDS = (CHECK_TRACES, SHOW_DIFF, ADD_TRACE, APPLY_FIX)

FIX_ALL = "source.fixAll.planbound"
TIGHTEN = "source.tighten.planbound"


@dataclass
class NoParams:
    pass


@dataclass
class FileParams:
    uri: str


@dataclass
class CheckParams:
    uri: str
    line: int | None = None
    path: str | None = None


@dataclass
class TimelineParams:
    uri: str
    path: str
    run: int


@dataclass
class InitParams:
    folder: str
