"""What the server adds to LSP: names and parameters. `docs/protocol.md` describes them."""

from dataclasses import dataclass

CHECK_TRACES = "planbound.checkTraces"
SHOW_DIFF = "planbound.showDiff"
ADD_TRACE = "planbound.addTrace"
APPLY_FIX = "planbound.applyFix"
SHOW_FORECAST = "planbound.showForecast"
SHOW_RUN = "planbound.showRun"
INSTALL = "planbound.install"
OBSERVE = "planbound.observe"
UNINSTALL = "planbound.uninstall"
DOCTOR = "planbound.doctor"
APPLY = "planbound.apply"
ENFORCEMENT_COMMANDS = (INSTALL, OBSERVE, UNINSTALL, DOCTOR, APPLY)
COMMANDS = (CHECK_TRACES, SHOW_DIFF, ADD_TRACE, APPLY_FIX, SHOW_RUN, SHOW_FORECAST, *ENFORCEMENT_COMMANDS)

FILES = "planbound/files"
SCENARIOS = "planbound/scenarios"
CHECK = "planbound/check"
APPROVAL = "planbound/approval"
TIMELINE = "planbound/timeline"
RECENT_RUNS = "planbound/recentRuns"
INIT = "planbound/init"
FORECAST = "planbound/forecast"
FORECAST_ACTION = "planbound/forecastAction"
ENFORCEMENT = "planbound/enforcement"
REQUESTS = (FILES, SCENARIOS, CHECK, APPROVAL, TIMELINE, RECENT_RUNS, INIT, ENFORCEMENT, FORECAST, FORECAST_ACTION)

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
class ForecastParams:
    uri: str
    fixes: bool = True


@dataclass
class ForecastActionParams:
    uri: str
    action: str  # fix, undo, cancel or refresh
    overview: int | None = None  # The `id` of the result that offered the fix.
    cause: int | None = None  # Its position there; none for the best fixes.


@dataclass
class InitParams:
    folder: str
