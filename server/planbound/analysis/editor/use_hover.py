"""The hover of a `use` line."""

from planbound.analysis.editor.markdown import code, paragraphs, prose
from planbound.plans.shipped_sets import description_of
from planbound.plans.used_files import Used
from planbound.syntax.statements import Use

_MOST_LINES = 60


def use_markdown(use: Use, used: Used) -> str:
    if used.error:
        return f"**Cannot be used**: {prose(used.error)}"
    if not used.files:
        return f"An earlier line of this block has brought in {code(use.name)} already."
    lines = [f"- {code(each.line.code)}" for each in used.lines[:_MOST_LINES]]
    more = len(used.lines) - len(lines)
    asks = any(each.file.is_set and each.line.keyword == "ask" for each in used.lines)
    return paragraphs(
        f"**The {'set' if use.is_set else 'file'}** {code(use.name)}",
        prose(description_of(used.files[0].document)),
        "\n".join(lines) or "It adds no line.",
        f"And {more:,} more." if more else None,
        "An `ask` of a set only restricts: a grant must still allow the call." if asks else None,
    )
