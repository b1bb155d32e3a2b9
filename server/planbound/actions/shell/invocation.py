"""One command about to run, and the ways in which its arguments name files."""

import re
from collections.abc import Sequence

from planbound.actions.action import Narrowing, Need, Search, Unknown
from planbound.actions.builder import Builder
from planbound.actions.places import Places, is_in_project
from planbound.actions.searches import looks_like_file, pattern_name, widened_name
from planbound.actions.shell.arguments import Argument, Home, Open, Pattern, start_of
from planbound.actions.shell.state import Outcome, State
from planbound.actions.urls import request_need
from planbound.algebra.paths import PathScope
from planbound.algebra.view import View

_STREAM = re.compile(r"/dev/(?:null|zero|u?random|tty|std(?:in|out|err)|fd/[0-9]+)")
_SOCKET = re.compile(r"/dev/(?:tcp|udp)/([^/]++)/([0-9]++\Z)?")
_PAST_THE_HOST = re.compile(r"[A-Za-z]++://[^/?#]++[/?#]")
_USUAL_EXTENSION = (
    r"[^/]\.(?:[cm]?[jt]sx?|pyi?|go|rs|java|kt|swift|rb|php|cs|[ch](?:pp)?|cc|sh|sql|vue|html|s?css|mdx?|rst|txt|log|csv"
    r"|jsonl?|ya?ml|toml|xml|ini|lock|mod|sum|patch|png|jpe?g|gif|svg|pdf|zip|t?gz|tar)$"
)
_URL_OF_CODE = re.compile(r"\s*+(?:data:|file:|https?:|[\w+]++://)", re.IGNORECASE)
_WILDCARD = re.compile(r"[*?\[]")


class Invocation:
    """What an entry's `code` is handed, beside the options."""

    def __init__(self, builder: Builder, places: Places, state: State, standard_input: Argument | None) -> None:
        self.builder = builder
        self.places = places
        self.state = state
        self.input = standard_input  # Its text, if that is known; None when nothing is piped or redirected in.
        self.needs_exec = False  # It does more than can be told, so it is not known, and needs a grant of its own.
        self.needs_grant = False  # It needs a grant of its own, though it may be known.
        self.abilities: set[str] = set()  # Its entry's, and those that its `code` finds.
        self.operands: list[Argument] = []  # Its operands, or the one that is meant when it has none.
        self.names_host = False
        self.started: list[Argument] = []  # The command that it launches or passes on.
        self.script: str | None = None  # The shell script that it runs.
        self.repeats = False  # Whether it starts that an unknown number of times.
        self.outcome: Outcome | None = None  # What it leaves of the shell's state, if it changes that.
        self.wrapped: list[Sequence[Argument]] = []  # Commands that it runs, which restrictions must see.

    def file(
        self, family: str, argument: Argument, *, tree: bool = False, size: int | None = None, uncertain: bool = False
    ) -> None:
        if argument != "" and not (isinstance(argument, str) and self.is_stream(argument) and family != "delete"):
            self.builder.add(self.need(family, argument, tree=tree, size=size, uncertain=uncertain))

    def input_file(self, argument: Argument) -> None:
        if argument != "-":
            self.file("read", argument)

    def output_file(self, argument: Argument) -> None:
        if argument != "-":
            self.file("write", argument)

    def tree(self, family: str, argument: Argument) -> None:
        """A file, or a folder with all that is in it."""
        text, is_folder = start_of(argument), self.is_folder(argument)
        if is_folder or not isinstance(argument, str) or text.endswith("/") or last_name(argument) == ".":
            self.file(family, argument, tree=True, uncertain=family != "read")
            return
        self.file(family, argument)
        if is_folder is not None or self.is_stream(text):
            return
        under = self.need(family, argument, tree=True)
        if self.places.sees_disk or not has_usual_extension(text):
            self.builder.observe(under)
        elif family == "read" and isinstance(under, Need):
            self.builder.searches.append(Search(under, self.state.folder, folder_guess="hardly"))

    def observe(self, family: str, argument: Argument) -> None:
        """Show restrictions a path that needs no grant."""
        found = self.need(family, argument) if argument != "" else None
        if isinstance(found, Need):
            self.builder.observe(found)
        elif found and (isinstance(argument, Open) or self.state.folder is None):
            self.builder.observe_any_path(family)

    def project_code(self, argument: Argument) -> None:
        """Code that is run or built. `run` stands for the project's own, so any other makes the line not known."""
        text = start_of(argument)
        if isinstance(argument, Open) or text == "-" or _URL_OF_CODE.match(text):
            self.needs_exec = True
        elif text.startswith(("/", "~")) or ".." in text.split("/"):
            self.needs_exec |= not is_in_project(self.need("read", argument))

    def listing(self, argument: Argument) -> None:
        """Names are no contents, so this reads only the folder itself."""
        if isinstance(argument, Pattern):
            base, rest = split_pattern(argument.text)
            argument = Open() if ".." in rest else Home(base) if base.startswith("~") else base
        is_folder, name = self.is_folder(argument), start_of(argument).rpartition("/")[2]
        may_be_file = looks_like_file(name) or (name.startswith(".") and name.strip(".") != "")
        found = self.need("read", argument) if is_folder is False or (is_folder is None and may_be_file) else None
        if isinstance(found, Need):
            self.builder.add(found._replace(view=found.view._replace(name_only=True), size=0))
        else:
            self.file("read", argument)

    def request(self, url: Argument, method: Argument, size: int | None = 0) -> None:
        text = start_of(url)
        if not isinstance(method, str):
            self.builder.add(Unknown("net", "the method of a request is not literal"))
        elif isinstance(url, Open) and (url.splits or not _PAST_THE_HOST.match(text)):
            self.builder.add(Unknown("net", "a URL is not literal"))
            if _PAST_THE_HOST.match(text):
                self.builder.add(request_need(text, method, size))
        else:
            self.builder.add(request_need(text, method, size))

    def reveal(self) -> None:
        """It prints the environment, which no grant of a file covers."""
        self.abilities.add("reveal")
        self.needs_grant = True

    def redirect(self, family: str, target: Argument, size: int | None) -> None:
        if isinstance(target, str) and (socket := _SOCKET.match(target)):
            self.builder.add(request_need(f"{socket[1]}:{socket[2] or '*'}", "CONNECT", size))
        else:
            self.file(family, target, size=size)

    def need(
        self,
        family: str,
        argument: Argument,
        *,
        tree: bool = False,
        size: int | None = None,
        uncertain: bool = False,
        skips_hidden: bool = False,
    ) -> Need | Unknown:
        """With `skips_hidden`, the command leaves out dot-files when it descends into what a pattern matched."""
        path = self.path(family, argument)
        if isinstance(path, Unknown):
            return path
        narrowing = Narrowing(follows_links=tree and family != "delete")  # Unless its own code knows better.
        if not isinstance(argument, Pattern):
            found = self.places.need(family, path, self.state.folder, tree=tree, size=size, uncertain=uncertain)
            return found._replace(narrowing=narrowing) if tree and isinstance(found, Need) else found
        base, rest = split_pattern(path)
        if ".." in rest or any(segment.startswith(".") and _WILDCARD.search(segment) for segment in rest[:-1]):
            return Unknown(family, "a pattern may climb out of its folder")
        found = self.places.need(
            family,
            base,
            self.state.folder,
            tree=tree or len(rest) > 1 or "**" in rest[0],
            name=None if tree else widened_name(rest[-1]),
            size=size,
            uncertain=True,
            skips_hidden=(skips_hidden or not tree) and not any(segment.startswith(".") for segment in rest),
        )
        if isinstance(found, Unknown):
            return found
        names = tuple(map(pattern_name, rest))
        # With a slash after it, a name may be a link that leads anywhere.
        stays_at_link = path.endswith(rest[-1])
        narrowing = narrowing._replace(
            first_name=names[0] if tree and stays_at_link and len(names) == 1 else None,
            pattern=names,
            enters_matches=family != "delete" or not stays_at_link,
            depth=None if tree else 0,
        )
        return found._replace(narrowing=narrowing)

    def path(self, family: str, argument: Argument) -> str | Unknown:
        """The text of a path or a pattern, as `Places` reads it."""
        if isinstance(argument, Open):
            return Unknown(family, "a path is not literal")
        path = argument.text if isinstance(argument, Pattern) else argument
        if path.startswith("~") and not isinstance(argument, Home | Pattern):
            path = "./" + path
        if self.state.folder is None and not self.places.is_anchored(path):
            return Unknown(family, "a path is relative to a folder that is not known")
        if self.state.unchecked and not self.places.is_anchored(path):
            self.builder.relies_on_cd = True
        return path

    def working_folder(self) -> str | None:
        """What `pwd` prints, if that is known."""
        folder = self.state.folder and self.places.folder_at(".", self.state.folder)
        self.builder.relies_on_cd |= self.state.unchecked
        return folder if folder and folder.startswith("/") and not self.places.windows else None

    def replace(self, argument: Argument) -> None:
        """A write that puts a new file in the place of a link, and so does not follow it."""
        found = self.need("delete", argument) if self.places.sees_disk and isinstance(argument, str) else None
        if isinstance(found, Need) and isinstance(followed := self.need("write", argument), Need):
            effect, *aliases = (
                PathScope("write", scope.anchor, scope.segments)
                for scope in (found.effect, *found.view.aliases)
                if isinstance(scope, PathScope)
            )
            if effect != followed.effect:
                self.builder.add(Need(effect, View(tuple(aliases)), size=0))

    def is_folder(self, argument: Argument) -> bool | None:
        """None unless the disk is at hand, and something is there."""
        path = self.path("read", argument) if self.places.sees_disk and isinstance(argument, str) else None
        return self.places.is_folder(path, self.state.folder) if isinstance(path, str) else None

    @staticmethod
    def is_stream(path: str) -> bool:
        return path.startswith("/dev/") and _STREAM.fullmatch(path) is not None


def split_pattern(pattern: str) -> tuple[str, list[str]]:
    """The folder before the first wildcard, and the names from there on."""
    wildcard = _WILDCARD.search(pattern)
    cut = pattern.rfind("/", 0, wildcard.start() if wildcard else len(pattern)) + 1
    return pattern[:cut] or ".", [name for name in pattern[cut:].split("/") if name not in ("", ".")] or ["*"]


def inside(folder: Argument, name: Argument) -> Argument:
    """The path of `name` in `folder`."""
    if isinstance(folder, Open) or isinstance(name, Open):
        return Open()
    head = folder if isinstance(folder, str) else folder.text
    if head.startswith("~") and not isinstance(folder, Home | Pattern):
        head = "./" + head
    text = f"{head}/{name if isinstance(name, str) else name.text}"
    if isinstance(folder, Pattern) or isinstance(name, Pattern):
        return Pattern(text)
    return Home(text) if text.startswith("~") else text


def has_usual_extension(path: str) -> bool:
    """Whether a recording may take it for a file. `conf.bak` and `My.Api` are often folders."""
    return re.search(_USUAL_EXTENSION, path[-16:]) is not None


def with_suffix(file: Argument, suffix: str) -> Argument:
    if isinstance(file, Pattern):
        return Pattern(file.text + suffix)
    return Open() if isinstance(file, Open) else Home(file + suffix) if isinstance(file, Home) else file + suffix


def last_name(path: Argument) -> Argument:
    if isinstance(path, Open):
        return path
    name = (path if isinstance(path, str) else path.text).rstrip("/").rpartition("/")[2]
    if name in ("", "..", "~"):
        return "."
    return Pattern(name) if isinstance(path, Pattern) and _WILDCARD.search(name) else name
