"""Whether a command was handed a restricted file, where nothing tells what it does with one."""

from collections.abc import Iterable, Iterator

from planbound.actions.action import GivenPath
from planbound.algebra.effect import Effect
from planbound.algebra.paths import PATH_FAMILIES, PathScope
from planbound.algebra.permit import Permit
from planbound.base.masking import mask_credentials
from planbound.base.text import shown
from planbound.monitor.ruling import Ruling, Status


def rule_on_given_paths(given: Iterable[GivenPath], permit: Permit) -> Iterator[Ruling]:
    """One doubt for each program. It does not repeat the word, which may as well be a credential."""
    restrictions, doubted = permit.restrictions, set()
    families = [family for family in PATH_FAMILIES if restrictions.about(family)]
    for family in families:
        for program, read, may_change in given:
            if program in doubted or not (may_change or family == "read"):
                continue
            (effect,), view = _as(family, [read.effect]), read.view
            view = view._replace(aliases=_as(family, view.aliases), parts=_as(family, view.parts))
            judgement = restrictions.judge(effect, view)
            if line := judgement.denied_by or judgement.asked_by or judgement.met_by:
                doubted.add(program)
                name = shown(mask_credentials(program), 40)
                note = f"`{name}` may {family} a path that it is given, against `{shown(line.text, 120)}`"
                yield Ruling(Status.UNPROVEN, permit, note=note)


def _as(family: str, reads: Iterable[Effect]) -> tuple[Effect, ...]:
    if family == "read":
        return tuple(reads)
    paths = (read for read in reads if isinstance(read, PathScope))
    return tuple(PathScope(family, path.anchor, path.segments, name=path.name, deep=path.deep) for path in paths)
