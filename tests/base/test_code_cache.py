import marshal
import subprocess
import sys

from planbound.base import code_cache

MODULE = r"""
import re
from typing import NamedTuple

PATTERNS = [re.compile(r"(?P<word>é\w++)(?>\s*)(b|c)?", re.IGNORECASE), re.compile(rb"[\x80-\xff]+")]

class Pair(NamedTuple):
    left: "Pair | None"
    right: int = 2

def find(*words):
    return re.findall("a lit+eral", "a literal"), re.findall(" ".join(words), " ".join(words))
"""
SCRIPT = """
import re, runpy, sys
folder = sys.argv[2]
sys.path.insert(0, folder)
sys.meta_path.insert(0, cache := runpy.run_path(sys.argv[1])["CodeCache"](folder))
cache.reuse_compiled()
import sample
text, data = sample.PATTERNS
print(ascii((sample.PATTERNS, text.search("a \\xc9a  C").groups(), text.groupindex, data.findall(b"a\\x81"))))
print(sample.Pair(left=None), sample.find("words", "of", "a", "call"))
cache.save()
"""


def test_what_is_stored_works_as_fresh_code_does_and_none_comes_from_a_call(tmp_path):
    (tmp_path / "sample.py").write_text(MODULE, encoding="utf-8")
    command = [sys.executable, "-I", "-S", "-c", SCRIPT, code_cache.__file__, tmp_path]
    first, *later = (subprocess.check_output(command) for _ in range(3))
    assert rb"('\xc9a', 'C')" in first
    assert b"Pair(left=None, right=2) (['a literal'], ['words of a call'])" in first
    assert later == [first, first]
    (file,) = tmp_path.glob("modules.*")
    assert b"words of a call" not in file.read_bytes()
    _, values = marshal.loads(file.read_bytes()[4:])
    assert any("left, right" in str(key) for key in values) == code_cache._IS_KNOWN_PYTHON
    assert sum(key[0] in ("a lit+eral", rb"[\x80-\xff]+") for key in values) == 2 * code_cache._IS_KNOWN_PYTHON
