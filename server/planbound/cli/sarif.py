"""Results as SARIF 2.1.0, with all that GitHub's code scanning asks for."""

import json
import os
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import quote

from planbound import __version__
from planbound.actions.identity import identity_of
from planbound.analysis.lint import RULES
from planbound.base import limits
from planbound.base.text import count, shorten
from planbound.checks.finding_rules import explanation_of
from planbound.cli.ci_formats import Annotation, path_in_repository, plain_lines
from planbound.cli.output import shorten_paths

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LEVELS = ("error", "warning", "note")
_DESCRIPTION_CHARACTERS = 1024


def print_sarif(annotations: Iterable[Annotation], failures: Iterable[str] = ()) -> None:
    """`failures` say which input could not be checked."""
    every = list(annotations)
    kept = every
    notices = [{"level": "error", "message": {"text": _literal(plain_lines(shorten_paths(each)))}} for each in failures]
    invocation: dict[str, object] = {"executionSuccessful": not notices}
    if (left_out := len(every) - limits.SARIF_RESULTS) > 0:
        kept = sorted(every, key=lambda each: _LEVELS.index(_level(each)))[: limits.SARIF_RESULTS]
        text = f"The {count(left_out, 'least severe result')} of {len(every):,} are left out. The JSON report has all."
        notices.append({"level": "warning", "message": {"text": text}})
    if notices:
        invocation["toolExecutionNotifications"] = notices
    rules: dict[str, int] = {}
    seen: Counter[str] = Counter()
    results = [
        {
            "ruleId": each.rule,
            "ruleIndex": rules.setdefault(each.rule, len(rules)),
            "level": _level(each),
            "message": {"text": _literal(plain_lines(each.message))},
            "locations": [{"physicalLocation": _location(each)}],
            "partialFingerprints": {"primaryLocationLineHash": _fingerprint(each, seen)},
        }
        for each in kept
    ]
    run = {
        "tool": {"driver": {"name": "planbound", "version": __version__, "rules": list(map(_rule, rules))}},
        "invocations": [invocation],
        "columnKind": "unicodeCodePoints",
        "results": results,
    }
    # The schema allows no key of ours outside `properties`.
    log = {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run], "properties": {"schema_version": 1}}
    print(json.dumps(log, indent=2))


def _level(annotation: Annotation) -> str:
    return annotation.severity if annotation.severity in _LEVELS else "note"


def _literal(text: str) -> str:
    """SARIF reads `{0}` as a placeholder and `[a](b)` as a link."""
    return text.replace("{", "{{").replace("}", "}}").replace("](", "] (")


def _rule(name: str) -> dict[str, object]:
    rule = next((rule for rule in RULES if rule.name == name), None)
    explanation = rule.explanation if rule else explanation_of(name)
    advice = f"{explanation}\n\nFor example, this has no such problem:\n\n```\n{rule.good}```" if rule else explanation
    return {
        "id": name,
        "name": name.title().replace("-", ""),
        "shortDescription": {"text": _literal(explanation.partition(". ")[0].rstrip(".") + ".")},
        "fullDescription": {"text": shorten(_literal(explanation), _DESCRIPTION_CHARACTERS)},
        "help": {"text": _literal(explanation), "markdown": _literal(advice)},
    }


def _fingerprint(annotation: Annotation, seen: Counter[str]) -> str:
    """It stays the same when lines above are added or removed."""
    digest = identity_of(annotation.rule, [path_in_repository(annotation.path), annotation.subject])[:16]
    seen[digest] += 1
    return f"{digest}:{seen[digest]}"


def _location(annotation: Annotation) -> dict[str, object]:
    path = Path(path_in_repository(annotation.path))
    uri = path.as_uri() if path.is_absolute() else quote(os.fsencode(path.as_posix()))
    names = ("startLine", "startColumn", "endLine", "endColumn")
    region = {name: position for name, position in zip(names, annotation[1:5], strict=True) if position}
    # Code scanning rejects a result with no line.
    return {"artifactLocation": {"uri": uri}, "region": region if annotation.line else {"startLine": 1}}
