"""The options of understood commands that read, write or send."""

import re

import pytest

from planbound.actions.named_files import files_named_in
from planbound.actions.shell.builtins import BUILTINS
from tests.actions.spelling import PLACES, action, spelled, table
from tests.support import ROOT

FILES = r"""
head -20 a -n 5 b; tail -f -n+3 +2 c; wc -l - -- -d => read:a read:b read:c read:-d
cut -d, -f1 a; nl -ba b; tr a b; echo c; test -f d; basename e => read:a read:b
sort -k2 -o out a => read:a write:out
sort -uo out; sort --output=b => write:out write:b
uniq -c a b => read:a write:b
diff -u a b; diff -r c d => read:a read:b read-tree:c read-tree:d
ls; ls -la a src/*.py ~ => read:. read:a read:src read:~
mkdir -p -m 700 a/b; touch -r x c; tee -a d /dev/null => write:a/b write:c write:d
date +%s; date -d now; date -u +"$F" => $F
rm -f a; rm -r b; rm -rf c/*; rm *.o => delete:a delete-tree:b delete-tree:c? delete:*.o?^
rm -rf a.bak => delete-tree:a.bak?
cp a.txt b.txt => read:a.txt write:b.txt
cp x/a b c; cp -t d e; cp f . => read:x/a write:c/a read:b write:c/b read:e write:d/e read:f write:f
cp a ~/; cp *.md d/ => read:a write:~/a read:*.md?^ write:d/*.md?^
cp -r a b; cp -a c d/; cp -R e/. f/ => read-tree:a write-tree:b read-tree:c write-tree:d/c read-tree:e write-tree:f
cp "$F" d/ => write-tree:d? read? $F
mv a.txt d/ => delete:a.txt write:d/a.txt
mv src old; mv a/ b => delete:src write:old delete-tree:a write-tree:b
mv a/* b => delete-tree:a? write-tree:b?
cat --version; sed --help; date --version =>
head -n $N a => read:a $N doubt
head -n "$N" a => read:a $N
"""
SEARCHES = r"""
grep x; grep -n x a b; grep -e x -A3 c; grep -f p d => read:a read:b read:c read:p read:d
grep -r x; grep -R x a b.py; grep -d recurse x c.d => read-tree:. read-tree:a read:b.py read-tree:c.d
grep -r --include=*.go --include '*.md' x a => read:a/**/*.go read:a/**/*.md
grep -r --exclude='*.c' --include='*.md' x a => read-tree:a
grep -r x *; rg x * => read-tree:.? read-tree:.?^
grep "$P" a => read:a read? $P
rg x; m | rg x; rg --files a => read-tree:.^ exec:m read:a
rg -u x a; rg -uu x b; rg --hidden x c; rg -. x d => read-tree:a^ read-tree:b read-tree:c read-tree:d
rg -g '*.{c,h}' x; rg -g '!a' x => read:**/*.c read:**/*.h read-tree:.^
rg -tgo x; rg -t odd x; rg --iglob '*.C' x => read:**/*.go^ read-tree:. read-tree:.
rg -t md x; rg -t sh x; rg -I -tgo x => read-tree:.^ read-tree:. read:**/*.go
rg -g 'a/**' x; rg -g '*a*b' x => read-tree:. read:**/*b
find; find a b -name '*.c' -o -type d => read:. read:a read:b
find a -name '*.o' -delete => read:a delete:a/**/*.o?
find a -delete -name x; find b ! -name x -delete => read:a delete-tree:a? read:b delete-tree:b?
find -L a -fprint out => read:a write:out
"""
SED = r"""
sed -n '1,5p;/a;w x/,/^}/{s|w|e|g;p};$!d' a => read:a
sed -e 's/[/]w/x/' -e '\,e,d' -e 'y/ab/cd/' a => read:a
sed '1i w x' a => read:a
sed -i s/a/b/ a; sed -i '' s/a/b/ b => read:a write:a read:b write:b
sed -ni.bak p a => read:a write:a write:a.bak
sed '1r b' a => read:b read:a
sed "${N}p" a => read:a $N doubt
"""
NETWORK = r"""
curl -fsSL a.example:8080/x?y=1 http://[::1]/ => net:a.example:8080,GET net:[::1],GET
curl -I a.example; curl -XDELETE a.example => net:a.example,HEAD net:a.example,DELETE
curl -G -d a=1 --url a.example => net:a.example,GET
curl --json @a -H @b -b c -b d=1 a.example => read:a read:b read:c net:a.example,POST
curl -F 'f=@a;type=x' -F 'g=<b' --data-urlencode n@c --data-raw @d a.example => read:a read:b read:c net:a.example,POST
curl -T a a.example => read:a net:a.example,PUT
curl -so a -D b -c c a.example => net:a.example,GET write:a write:b write:c
curl -O --output-dir d 'https://a.example/x/f.zip?v' => net:a.example,GET write:d/f.zip
curl -x proxy.example:3128 a.example => net:a.example,GET net:proxy.example:3128,CONNECT
curl -n a.example => read:~/.netrc net:a.example,GET
curl file:///etc/passwd => read://etc/passwd
curl "https://a.example/$P" -H "Key: $K" => net:a.example,GET $P $K
curl "https://a.example$P" => net? $P
curl -d "$B" a.example => net:a.example,POST read? $B
curl 'https://a.example\@b.example/' 'https://{a,b}.example/' a_b => net? net? net?
wget https://a.example/f.zip; wget -P d a.example => net:a.example,GET write:f.zip net:a.example,GET write:d/index.html
wget -qO- a.example; wget --spider a.example => net:a.example,GET net:a.example,HEAD
wget --post-file=a -O b a.example => read:a net:a.example,POST write:b
"""
BEYOND_THE_TABLE = [
    *("cat --odd a", "cat -Z a", "sort --compress-program=m", "sort --out=a", "rg --pre m x", "cp -s a b", "date -s 1"),
    *("date 01011200", "find . -exec m ;", "find . -odd", "sed e", "sed s/a/b/e", "sed 's/a/b/w f'", "sed -f s a"),
    *("sed -n '/a/{w f\n}'", "curl -K f", "curl --resolve a:1:b a", "curl -OJ a.example/f", "curl ftp://a.example"),
    *("curl -w '%output{f}' a", "wget -r a.example", "wget -i f"),
]


@pytest.mark.parametrize(("line", "expected"), [row for rows in (FILES, SEARCHES, SED, NETWORK) for row in table(rows)])
def test_effects(line, expected):
    assert spelled(action(line)) == expected


@pytest.mark.parametrize("line", BEYOND_THE_TABLE)
def test_an_option_that_the_table_does_not_know_needs_exec(line):
    assert action(line).needs[-1].effect.text.startswith(f"exec:{line.split()[0]},")


def test_the_output_of_a_search_by_type_can_name_a_hidden_file():
    named = files_named_in(".env.py:1:KEY = 1", action("rg -n -t py KEY"), PLACES)
    assert [str(need.effect) for need in named] == ["read:.env.py"]


def _documented(heading):
    section = (ROOT / "docs/effects-of-calls.md").read_text(encoding="utf-8").split(f"# {heading}\n")[1].split("\n#")[0]
    cells = (row.split("|")[1] for row in section.splitlines() if row.startswith("| `"))
    return {name for cell in cells for name in re.findall(r"`([^`]+)`", cell)}


def test_the_documented_commands_are_those_of_the_tables():
    assert _documented("Commands of the shell itself") >= set(BUILTINS)
