"""Reading plans through a source, following ceilings and `use` lines, and reusing all that has not changed."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from planbound.base import limits
from planbound.base.errors import InputError
from planbound.plans.resolved import ResolvedPlan
from planbound.plans.source import Source, locate
from planbound.plans.used_files import Uses, expand_uses
from planbound.syntax.document import Document
from planbound.syntax.statements import Language, Reference, Use

_EMPTY = Document("", "plan")


class Resolver:
    def __init__(self, source: Source, lacks_history: Callable[[str], bool] | None = None) -> None:
        """In a baseline, a used file that `lacks_history` counts as empty, since nothing in it was approved."""
        self._lacks_history = lacks_history
        self.source = source
        self._documents: dict[str, Document] = {}
        self._plans: dict[str, ResolvedPlan] = {}

    def document(self, path: str, language: Language, like: Document | None = None) -> Document:
        """Raises `InputError` when the file cannot be read. The first time, lines are borrowed from `like`."""
        text = self.source.read(path)
        known = self._documents.get(path)
        if known is None or known.language != language or known.text != text:
            known = self._documents[path] = Document(text, language, known or like)
        return known

    def resolve(self, path: str, like: Document | None = None) -> ResolvedPlan:
        """The same object for as long as the file and all that it names stay the same. Raises as `document` does."""
        return self._resolve(path, (), like)

    def referenced(self, document: Document, holder: str) -> tuple[ResolvedPlan | None, str | None]:
        """The plan that a `within` or `against` line names, if it can be used, or why it cannot."""
        return self._referenced(document, (holder,))

    def uses(self, document: Document, holder: str) -> Uses:
        return expand_uses(document, holder, self._used_document)

    def files_behind(self, paths: Iterable[str]) -> list[str]:
        """The plans that these files named when they were last read, directly or not, found or not."""
        files = list(paths)
        start = len(files)
        for path in files:
            for name in named_files(self._documents.get(path, _EMPTY)):
                with suppress(InputError):
                    if (named := locate(name, path)) not in files:
                        files.append(named)
        return files[start:]

    def forget(self, path: str) -> None:
        self._documents.pop(path, None)
        self._plans.pop(path, None)

    def _used_document(self, path: str) -> Document:
        return _EMPTY if self._lacks_history and self._lacks_history(path) else self.document(path, "plan")

    def _resolve(self, path: str, below: tuple[str, ...], like: Document | None = None) -> ResolvedPlan:
        document = self.document(path, "plan", like)
        ceiling, error = self._referenced(document, (*below, path))
        project = self.source.project_of(path)
        known = self._plans.get(path)
        inputs = project, document, ceiling, error
        uses = self.uses(document, path)
        is_same = known and (known.project, known.document, known.ceiling, known.ceiling_error) == inputs
        if known is None or not is_same or known.uses != uses:
            known = self._plans[path] = ResolvedPlan(path, *inputs, known, uses, self._lacks_history)
        return known

    def _referenced(self, document: Document, chain: tuple[str, ...]) -> tuple[ResolvedPlan | None, str | None]:
        name = referenced_name(document)
        if name is None:
            return None, None
        try:
            path = locate(name, chain[-1])
            if path in chain:
                return None, f"ceilings form a cycle through `{name}`"
            if len(chain) > limits.CEILING_CHAIN:
                return None, f"the chain of ceilings is longer than the limit of {limits.CEILING_CHAIN}"
            plan = self._resolve(path, chain)
        except InputError as error:
            return None, str(error)
        if plan.ceiling_error:
            return None, f"in `{name}`: {plan.ceiling_error.rpartition('`: ')[2]}"
        if plan.first_error is not None:
            cause = dict(plan.form_problems).get(plan.first_error)
            why = cause.message if cause else "it exceeds a ceiling or a parent"
            return None, f"`{name}` has an error on line {plan.first_error + 1} ({why})"
        return plan, None


def referenced_name(document: Document) -> str | None:
    return next((said.file for _, said in document.statements if isinstance(said, Reference)), None)


def named_files(document: Document) -> Iterator[str]:
    """The ceiling or plan that it names, and then the files that it uses."""
    if (name := referenced_name(document)) is not None:
        yield name
    yield from (said.name for _, said in document.statements if isinstance(said, Use) and not said.is_set)
