"""Options of compilers and package managers whose values decide what a line does."""

import re
from collections.abc import Iterable

from planbound.actions.shell.arguments import Argument, text_of
from planbound.actions.shell.invocation import Invocation
from planbound.actions.shell.options import Options

# Other flags of the linker and the compiler name programs to start, or files to write.
_LINKER_FLAGS = r"(?:\s*+(?:-[sw]|-buildid=\w*+|-X[ =](?:'[^']*+'|[^\s'\"]++))(?!\S))*\s*+"
_COMPILER_FLAGS = r"(?:[\w./]++=)?(?:\s*+-[NlmSBe](?:=[0-9])?(?!\S))*\s*+"
_GO_MODULE = r"([a-z0-9-]++\.[a-z0-9.-]++)(?:/[\w./~-]*+)?(?:@[\w./+-]++)?"
_LOCAL_PACKAGE = r"\.(?:/[\w./-]*+)?(?:\[[\w,-]*+\])?"


def go_flags(call: Invocation, options: Options) -> None:
    require_form(call, options.values("-ldflags"), _LINKER_FLAGS)
    require_form(call, options.values("-gcflags"), _COMPILER_FLAGS)


def go_modules(call: Invocation, options: Options) -> None:
    """`go get` runs none of what it fetches. Where no proxy has a module, it asks the host in the module's name."""
    for module in options.operands:
        if isinstance(module, str) and (named := re.fullmatch(_GO_MODULE, module)):
            call.request(f"https://{named[1]}/", "GET")
        elif module not in (".", "./..."):
            call.needs_exec = True


def golangci_outputs(call: Invocation, options: Options) -> None:
    for name, value in options.given:
        if name.startswith("--output.") and value not in ("stdout", "stderr"):
            call.output_file(value)


def local_packages(call: Invocation, options: Options) -> None:
    """Only the project's own packages are known. Any other is code that is fetched by name."""
    packages = [*options.operands, *options.values("--editable")]
    require_form(call, packages, _LOCAL_PACKAGE)
    for package in packages:
        call.project_code(package)


def python_choice(call: Invocation, options: Options) -> None:
    """A version, and not the path of a program."""
    require_form(call, options.values("--python"), r"(?:c?python|pypy)?[0-9.]*+t?|\.venv(?:/bin/python3?)?")


def ruff_configuration(call: Invocation, options: Options) -> None:
    """A file, and not a setting such as `fix = true`."""
    require_form(call, options.values("--config"), r"[^=]*+")
    for file in options.values("--config"):
        call.observe("read", file)


def require_form(call: Invocation, values: Iterable[Argument], pattern: str) -> None:
    """The line is known only if every value is literal, and matches."""
    if not all(text is not None and re.fullmatch(pattern, text) for text in map(text_of, values)):
        call.needs_exec = True
