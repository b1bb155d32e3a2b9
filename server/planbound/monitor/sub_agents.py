"""Starting a sub-agent is no way round a delegate's own limits."""

from planbound.algebra.permit import Permit
from planbound.algebra.records import Reason
from planbound.base.text import shown
from planbound.monitor.ruling import Ruling, Status


def rule_on_start(top: Permit, starter: Permit, agent_type: str) -> list[Ruling]:
    """The sub-agent's calls will name only its type, so it holds that type's permit whoever started it."""
    if starter is top:
        return []
    # An agent takes a type's name in any letter case, and a plugin's type with or without the plugin's name.
    wanted = {agent_type.casefold(), agent_type.casefold().rpartition(":")[2]}
    named = [permit for name, permit in top.nearest_delegates.items() if name.casefold() in wanted]
    own = list(starter.family().values())
    if all(any(started is each for each in own) or _holds_no_more(started, starter) for started in named or [top]):
        return []
    note = f"a sub-agent of the type `{shown(agent_type, 80)}` would hold more than the agent that starts it"
    return [Ruling(Status.REFUSED, starter, reason=Reason.NO_MATCHING_GRANT, note=note)]


def _holds_no_more(started: Permit, starter: Permit) -> bool:
    from planbound.algebra.diff import diff_permits  # Few calls get this far.

    alone = (Permit(starter.id, each.index, each.restrictions) for each in (starter, started))
    return not diff_permits(*alone).requires_approval
