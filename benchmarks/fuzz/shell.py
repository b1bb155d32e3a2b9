"""Fuzz the reading of shell lines, outside CI.

    pip install atheris
    python benchmarks/fuzz/shell.py -max_total_time=600 -max_len=300 -timeout=60

No line is ever run. For any text there must be an action, and each of its effects must parse back, masked or not.
"""

import sys

import atheris

with atheris.instrument_imports(include=["planbound"]):
    from planbound.actions.named_files import files_named_in
    from planbound.actions.places import places_for
    from planbound.actions.programs.catalogue import program_names
    from planbound.actions.shell.effects import shell_action
    from planbound.algebra.expressions import parse_effect
    from planbound.base.masking import mask_credentials

PLACES = (places_for("/home/dev/app"), places_for("C:\\Users\\dev\\app"), places_for(None))
# The parser scans with regular expressions, which coverage cannot see into, so high bytes stand for whole tokens.
TOKENS = (
    *(f"{name} " for name in sorted(program_names())),
    *("sudo ", "git -C ", "sh -c ", "eval ", "trap ", "export ", "read ", "set -e;", "apply_patch ", "unset "),
    *("if ", "; then ", "; else ", "; fi", "while ", "for x in ", "; do ", "; done", "case ", " in ", ";; esac"),
    *("f() { ", "; }", "[[ ", " ]]", "$(", "$((", "))", "${", "<(", "$'", '"$x"', "$HOME", "x=", " && ", " || "),
    *(" <<E\n", " <<-'E'\n", "\nE\n", " 2>&1", " >", "{a,b}", "{1..3}", "**/", "../", "~/", "*.py", "/dev/tcp/"),
    *(" -r ", " -i ", " -o ", " -O ", " -d @", " -F a=", " -g ", " -t ", " -I", " -e ", " --include=", " -name "),
    *(" -delete", " -exec ", "s/a/b/", "https://", "file:///", " --token ", "API_KEY=", " -u a:", "é", "\ud800"),
)


def check_one_line(data: bytes) -> None:
    places = PLACES[len(data) % len(PLACES)]
    line = "".join(chr(byte) if byte < 128 else TOKENS[(byte - 128 + len(data)) % len(TOKENS)] for byte in data)
    action = shell_action(line, places)
    mask_credentials(line)
    files_named_in(line, action, places)
    for effect in [*(need.effect for need in action.needs), *action.observed][:20]:
        assert parse_effect(effect.text) == effect, line
        parse_effect(mask_credentials(effect.text))


if __name__ == "__main__":
    atheris.Setup(sys.argv, check_one_line)
    atheris.Fuzz()
