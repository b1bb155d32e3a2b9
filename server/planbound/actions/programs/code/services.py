"""The hosts and files that the clients of services name inside their words."""

import re
from collections.abc import Sequence
from functools import partial

from planbound.actions.shell.arguments import Argument, Open, start_of, text_of
from planbound.actions.shell.invocation import Invocation
from planbound.actions.shell.options import Options

# The earliest separator decides what an item of HTTPie is, and of two in one place the longer.
_REQUEST_ITEM = re.compile(r"(?>(?:\\.|[^\\:=@;])*)(:=@|==@|=@|:@|:=|==|[:=@;])(.*+)", re.DOTALL)


def on_port(host: Argument, ports: Sequence[Argument], usual: int) -> Argument:
    """The host with the port that an option gives, or else the program's usual one."""
    if not isinstance(host, str) or re.search(r":[0-9]++(?:/|$)", host):
        return host
    port = (text_of(ports[-1]) if ports else usual) or "*"
    return re.sub(r"^((?:[\w+]++://)?[^/?#]*+)", lambda start: f"{start[1]}:{port}", host, count=1)


def _database(usual: int, call: Invocation, options: Options) -> None:
    ports = options.values("--port")
    for host in options.values("--host"):
        if not start_of(host).startswith("/"):  # That is the folder of a socket.
            call.request(on_port(host, ports, usual), "CONNECT")
    for address in (*options.values("--dbname", "--uri"), *options.operands[:1]):
        text = start_of(address)
        if "://" in text and text.partition("://")[2][:1] != "/":
            call.request(on_port(address, ports, usual), "CONNECT")
        # Settings such as `host=` can name another server.
        if isinstance(address, Open) or re.search(r"(?:host|hostaddr|service)\s*+=", text):
            call.needs_exec = True


postgresql, mysql = partial(_database, 5432), partial(_database, 3306)
mongodb = partial(_database, 27017)


def redis(call: Invocation, options: Options) -> None:
    """Without a command, it runs those on its standard input."""
    for host in options.values("-h", "-u"):
        call.request(on_port(host, options.values("-p"), 6379), "CONNECT")
    if not options.operands and not options.has("--scan", "--bigkeys"):
        call.needs_exec = True


def ssh(call: Invocation, options: Options) -> None:
    for destination in () if options.has("-G") else options.operands[:1]:
        call.request(on_port(destination, options.values("-p"), 22), "CONNECT")


def registry(call: Invocation, options: Options) -> None:
    """The first part of an image's name is a host if it has a dot or a port."""
    for image in options.operands:
        host, slash, _ = start_of(image).partition("/")
        if slash and (host == "localhost" or "." in host or ":" in host):
            call.request(host, "PUT" if "publish" in call.abilities else "GET", None)
        elif isinstance(image, Open) and not slash:
            call.needs_exec = True


def mounts(call: Invocation, options: Options) -> None:
    """Restrictions see a file of this machine that is put in a container."""
    for volume in options.values("--volume"):
        if isinstance(volume, str) and volume.startswith((".", "/")):
            call.observe("read", volume.partition(":")[0])


def kubectl_files(call: Invocation, options: Options) -> None:
    for value in options.values("--filename"):
        for file in value.split(",") if isinstance(value, str) and "," in value else [value]:
            if "://" in start_of(file):
                call.request(file, "GET")
            elif file != "-":
                call.tree("read", file)
    # Such a format prints the file that it names.
    if any(re.match(r"[\w-]*file", text_of(form) or "file") for form in options.values("--output")):
        call.needs_exec = True


def openssl_passwords(call: Invocation, options: Options) -> None:
    for source in options.values("-pass", "-passin", "-passout", "-password"):
        kind, _, rest = start_of(source).partition(":")
        if kind == "file" or (isinstance(source, Open) and kind not in ("pass", "env")):
            call.input_file(rest if isinstance(source, str) else Open())


def httpie(call: Invocation, options: Options) -> None:
    words = list(options.operands)
    has_method = len(words) > 1 and isinstance(words[0], str) and words[0].isalpha() and words[0] != "localhost"
    method = start_of(words.pop(0)).upper() if has_method else None
    if not words:
        return
    url: Argument = words[0]
    if isinstance(url, str) and re.match(r":(?!:|//)", url):
        url = "localhost" + url.removeprefix(":") if url[1:2] in ("", "/") else "localhost" + url
    has_body = options.has("--raw") or (call.input is not None and not options.has("--ignore-stdin"))
    for word in words[1:]:
        item = _REQUEST_ITEM.fullmatch(start_of(word))
        if item is None or (not isinstance(word, str) and not item[2]):
            call.needs_exec = True
            call.observe("read", Open())
            continue
        has_body = has_body or item[1] in ("=", ":=", "@", "=@", ":=@")
        if item[1].endswith("@"):
            file = item[2].partition(";type=")[0]
            call.input_file(file if isinstance(word, str) and file[:1] != "~" and "\\" not in file else Open())
    call.request(url, method or ("POST" if has_body else "GET"), None if has_body else 0)
