"""The goals and tasks of Maven and Gradle."""

import re

from planbound.actions.programs.code.toolchains import require_form
from planbound.actions.shell.invocation import Invocation
from planbound.actions.shell.options import Options

# Maven fetches the plugin of any other goal by its name.
_MAVEN_GOAL = (
    r"clean|validate|compile|test-compile|test|package|integration-test|verify|install|deploy|site|site-deploy"
    r"|dependency:(?:tree|list|analyze|resolve|go-offline)|help:(?:effective-pom|active-profiles|system)"
    r"|(?:spotless|checkstyle|pmd|spotbugs):check|spotless:apply|jacoco:report|surefire:test|spring-boot:run"
)
# Other properties name programs, agents and repositories.
_MAVEN_PROPERTY = (
    r"(?:skip\w*+|[\w.-]+\.skip|test|it\.test|groups|excludedGroups|(?:surefire\.)?failIfNo\w++|includes|verbose"
    r"|spring\.profiles\.active|style\.color)(?:=.*+)?"
)
_PUBLISHING_TASK = re.compile(r"publish|upload|deploy|release|push|jib(?!Docker|BuildTar)", re.IGNORECASE)
_BUILDING_TASK = re.compile(r"(?:assemble|bundle|build|compile|test|lint|check)(?:[A-Z]\w*+)?")
_WEIGHTY_WORDS = ("publish", "upload", "deploy", "release", "push", "jib", "properties")


def maven(call: Invocation, options: Options) -> None:
    require_form(call, options.operands, _MAVEN_GOAL)
    require_form(call, options.values("--define"), _MAVEN_PROPERTY)


def gradle(call: Invocation, options: Options) -> None:
    """A build script can give a task any name. These are the names that the usual plugins give."""
    for operand in options.operands:
        task = operand.rpartition(":")[2] if isinstance(operand, str) else None
        if task is None or _may_be_shortened(task):
            call.needs_exec = True
        elif task.endswith("ToMavenLocal") or task in ("spotlessApply", "ktlintFormat"):
            call.abilities.add("write")
        elif task.lower() == "properties":
            call.abilities.add("reveal")
        elif _PUBLISHING_TASK.search(task) and not _BUILDING_TASK.fullmatch(task):
            call.abilities.add("publish")


def _may_be_shortened(task: str) -> bool:
    """Gradle takes the start of each word of a name for the whole, so `pub` and `pAPTMR` may publish."""
    starts = (task.lower(), (task[:1] + re.split("[^a-z]", task[1:], maxsplit=1)[0]).lower())
    return any(word.startswith(start) and word != start for word in _WEIGHTY_WORDS for start in starts)
