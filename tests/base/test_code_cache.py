import subprocess
import sys

from planbound.base import code_cache

MODULE = r"""
import re
PATTERNS = [re.compile(r"(?P<word>é\w++)(?>\s*)(b|c)?", re.IGNORECASE), re.compile(rb"[\x80-\xff]+")]
"""
SCRIPT = """
import re, runpy, sys
folder = sys.argv[2]
sys.path.insert(0, folder)
sys.meta_path.insert(0, cache := runpy.run_path(sys.argv[1])["CodeCache"](folder))
cache.reuse_patterns()
import sample
re.compile("words of a call")
text, data = sample.PATTERNS
print(ascii((sample.PATTERNS, text.search("a \\xc9a  C").groups(), text.groupindex, data.findall(b"a\\x81"))))
cache.save()
"""


def test_stored_expressions_match_as_fresh_ones_do_and_none_comes_from_a_call(tmp_path):
    (tmp_path / "sample.py").write_text(MODULE, encoding="utf-8")
    command = [sys.executable, "-I", "-S", "-c", SCRIPT, code_cache.__file__, tmp_path]
    first, *later = (subprocess.check_output(command) for _ in range(3))
    assert rb"('\xc9a', 'C')" in first
    assert later == [first, first]
    (stored,) = tmp_path.glob("modules.*")
    assert b"words of a call" not in stored.read_bytes()
    assert len(code_cache.CodeCache(str(tmp_path))._patterns) == 2 * code_cache._STORES_PATTERNS
