"""Fuzz the plan parser and all that reads its results, outside CI.

    pip install atheris
    python benchmarks/fuzz/plans.py -max_total_time=600 -timeout=60

The input is a plan, its ceiling and an effect file. Any text must lint and format, and the editor must answer.
"""

import sys

import atheris

with atheris.instrument_imports(include=["planbound"]):
    from planbound.analysis.analyzer import Analyzer
    from planbound.analysis.editor.annotations import hints
    from planbound.analysis.editor.completion import complete
    from planbound.analysis.editor.hover import hover
    from planbound.analysis.editor.navigation import definitions, outline
    from planbound.analysis.editor.tokens import tokens
    from planbound.analysis.fixing import fixes_for
    from planbound.analysis.lint import lint
    from planbound.base.errors import InputError
    from planbound.plans.disk import DiskSource
    from planbound.syntax.document import language_of
    from planbound.syntax.formatter import format_text

# Lines are scanned with regular expressions, which coverage cannot see into, so high bytes stand for whole tokens.
TOKENS = (
    *("\nallow ", "\nask ", "\ndeny ", "\nclassify ", "\ndelegate d {", "\n}", "\nplan ", "\ndefine t as ", "\nonce "),
    *("\nonly-tools ", "\nattempts ", "\ngate errors ", "\ntrace ", "\nfails-when ", "\nwithin ", "\nrun ", "\nread:"),
    *("\nuse ", "\nrequire ", " before ", "read:", "read-tree:", "write:", "write-tree:", "delete-tree:", "exec:"),
    *("exec-prefix:", "net:", "net-tree:", "secret:", "tool:", "command:", "shell:{c}", "nothing", " total n "),
    *(" calls ", " bytes ", " expires ", " with ", " except ", " cost ", " at ", " as ", " repeat ", " expect deny"),
    *("\nallow read-tree:.", "\nallow exec-prefix:a calls 3", "\nask net:a.b,GET", "\ndeny read:**/a*"),
    *("\nallow tool:*", "\nallow tool:t", "\nask tool:t", "\ndeny tool:t", "\nallow tool:t,n=0..9 total n 5"),
    *("\nallow command:read", "\nallow command:write+fetch,git", "\ndeny command:destroy,git,push"),
    *("\nallow net:a.b", "\nallow net-tree:b:*,GET", "\ndeny net:*", "\nclassify read:a secret", "\nuse python"),
    *("\nuse secrets", '\nuse "team.plan"', "\nonce t(n)", "\nrequire u(n) before t(n)", "\ndefine t as shell:{c}"),
    *("\ndefine u as tool:t,n={a.b}", "\ntool:t", "\ntool:u", '\nrun "git push"', "\nexec:git", "\nnet:a.b:8,GET"),
    *(",n=", ",n=1", ",n=1..2", ",n=..0.5", ",a.b=", ",c=*@a", ',c="cat a"', "..", "+none", "+true", "[1+a]", "{}"),
    *("1e400", "-0", "(n,c)", "+publish", "+run", ",git", ",push", ",--force", ",uv,run", ":8080", ":*", ":99999"),
    *("**/", "~/", "//", ",GET+POST", ",secret", " secret", "kB", "\\u002a", '"a b"', "{x}", " # planbound: ignore["),
    *("\ufeff", "\u2028", "\ud800", "😀", "İ", "ß", "e\u0301", "\uff0e", "\u201c", "[::1]", "xn--", "\r\n", "9" * 30),
    " --token ",
)
assert len(TOKENS) <= 128
NAMES = ("/none/a.plan", "/none/team.plan", "/none/a.effects")
HEADS = ('within "team.plan"\n', "", 'against "a.plan"\n')


class Memory(DiskSource):
    def __init__(self, files):
        super().__init__()
        self.files = files

    def read(self, path):
        if path not in self.files:
            raise InputError("no such file")
        return self.files[path]


def check_one_input(data):
    parts = data.split(b"\x01", 2)
    texts = ["".join(chr(byte) if byte < 128 else TOKENS[byte % len(TOKENS)] for byte in part) for part in parts]
    heads = HEADS if len(texts) > 1 else ("",)
    files = {name: head + text for name, head, text in zip(NAMES, heads, texts, strict=False)}
    analyzer = Analyzer(Memory(files))
    for name, text in files.items():
        snapshot = analyzer.snapshot(name, language_of(name))
        for diagnostic in lint(snapshot)[:6]:
            assert diagnostic.message.isprintable(), text
            fixes_for(snapshot, diagnostic)
        formatted = format_text(text, language_of(name))
        assert format_text(formatted, language_of(name)) == formatted, text
        outline(snapshot.document)
        list(hints(snapshot, 0, 6))
        for number, line in enumerate(snapshot.document.lines[:6]):
            list(tokens(line))
            definitions(snapshot, number, line.subject.start)
            hover(snapshot, number, line.subject.start)
            complete(snapshot, number, len(line.text))


if __name__ == "__main__":
    atheris.Setup([sys.argv[0], "-len_control=0", "-max_len=40", *sys.argv[1:]], check_one_input)
    atheris.Fuzz()
