"""What `curl` and `wget` send, and the files that they use for it."""

import re

from planbound.actions.builder import byte_size
from planbound.actions.path_text import path_of_uri
from planbound.actions.shell.arguments import Argument, Home, Open, start_of, text_of
from planbound.actions.shell.invocation import Invocation, inside
from planbound.actions.shell.options import Options
from planbound.actions.urls import scheme_of

_CURL_BODIES = ("--data", "--data-binary", "--data-raw", "--data-urlencode", "--json", "--form", "--form-string")
_FILE_IN_VALUE = {
    "--data-urlencode": re.compile(r"[^=@]*+@(.*+)"),
    "--form": re.compile(r'[^=]*+=[@<]"?+([^;"]*+)'),
    "--cookie": re.compile(r"([^=]++)$"),
    **dict.fromkeys(("--data", "--data-binary", "--json", "--header", "--write-out"), re.compile(r"@(.*+)")),
}


def curl(call: Invocation, options: Options) -> None:
    size: int | None = 0
    for name, value in options.given:
        from_file = _read_named_file(call, name, value)
        if name in _CURL_BODIES:
            known = None if from_file else byte_size(text_of(value))
            size = None if known is None or size is None else size + known + bool(size)
        elif name in ("--upload-file", "--config", "--cacert", "--cert", "--key", "--netrc-file"):
            call.input_file(_unless_numbered(value))
        elif name == "--netrc":
            call.file("read", Home("~/.netrc"))
        elif name == "--write-out" and "%output{" in start_of(value):
            call.needs_exec = True
    uploads = options.has("--upload-file")
    usual = "POST" if options.has(*_CURL_BODIES) and not options.has("--get") else "GET"
    methods = options.values("--request") or ["PUT" if uploads else "HEAD" if options.has("--head") else usual]
    urls = [*options.operands, *options.values("--url")]
    for url in urls:
        if scheme_of(start_of(url)) == "file":
            is_plain = isinstance(url, str) and url[:8].lower() == "file:///" and not re.search(r"[\[{?#]", url)
            call.file("write" if uploads else "read", path_of_uri(start_of(url)) if is_plain else Open())
        else:
            _request(call, url, methods[-1], None if uploads else size)
    for proxy in options.values("--proxy"):
        if proxy != "":
            _request(call, proxy, "CONNECT", None if uploads else size)
    outputs = [_unless_numbered(output) for output in options.values("--output") if output != "-"]
    if options.has("--remote-name"):
        outputs += map(_remote_name, urls)
    folders = options.values("--output-dir")
    for output in outputs:
        call.file("write", inside(folders[-1], output) if folders else output)
    for output in options.values("--dump-header", "--cookie-jar", "--trace", "--trace-ascii", "--stderr"):
        call.output_file(output)


def wget(call: Invocation, options: Options) -> None:
    files = options.values("--post-file", "--body-file")
    for file in files + options.values("--input-file", "--load-cookies"):
        call.input_file(file)
    bodies = options.values("--post-data", "--body-data")
    size = None if files else byte_size(text_of(bodies[-1])) if bodies else 0
    usual = "POST" if bodies or files else "HEAD" if options.has("--spider") else "GET"
    for url in options.operands:
        _request(call, url, (options.values("--method") or [usual])[-1], size)
        if not options.has("--output-document", "--spider"):
            folder = (options.values("--directory-prefix") or ["."])[-1]
            call.file("write", inside(folder, _remote_name(url, keeps_query=True) or "index.html"))
    for output in options.values("--output-document", "--output-file", "--append-output", "--save-cookies"):
        call.output_file(output)


def _request(call: Invocation, url: Argument, method: Argument, size: int | None) -> None:
    call.request(url, method, size)
    if scheme_of(start_of(url)) not in ("", "http", "https"):
        call.needs_exec = True


def _read_named_file(call: Invocation, option: str, value: Argument) -> bool:
    """Add the read in a value such as `@body.json`, and say whether there is one."""
    if option not in _FILE_IN_VALUE:
        return False
    text = start_of(value)
    named = _FILE_IN_VALUE[option].match(text)
    if isinstance(value, Open):
        # What is known must rule out an `@`: `-d "$BODY"` may name a file, `-d "a=$A"` cannot.
        settled = {"--form": bool(text.partition("=")[2]), "--data-urlencode": "=" in text}.get(option, bool(text))
        if named or not settled:
            call.file("read", value)
    elif named:
        for file in named[1].split(",") if option == "--form" else [named[1]]:
            call.input_file(file)
    return named is not None


def _unless_numbered(path: Argument) -> Argument:
    """curl fills `#1`, `{a,b}` and `[1-9]` in the name of a file itself."""
    return Open() if isinstance(path, str) and re.search(r"#[0-9]|[{\[]", path) else path


def _remote_name(url: Argument, *, keeps_query: bool = False) -> Argument:
    if isinstance(url, Open):
        return url
    path, mark, query = start_of(url).partition("#")[0].partition("?")
    name = path.split("://", 1)[-1].partition("/")[2].rpartition("/")[2]
    if keeps_query and "%" in name:
        return Open()  # wget decodes it.
    return _unless_numbered(name + mark + query.replace("/", "%2F") if keeps_query and name else name)
