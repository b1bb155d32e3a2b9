"""`planbound serve`: the language server."""

import argparse
import gc

EXAMPLE = "planbound serve --stdio"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--stdio", action="store_true", help="speak on stdin and stdout, which is the only way")


def run(arguments: argparse.Namespace) -> int:
    gc.disable()  # Importing the protocol makes many objects and no garbage. The server turns it on again.
    from planbound.lsp.server import serve

    serve()
    return 0
