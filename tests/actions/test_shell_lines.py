"""What the shell's own language does to a line."""

import pytest

from planbound.actions.output import after_output
from planbound.actions.shell.effects import shell_action
from planbound.base import limits
from tests.actions.spelling import PLACES, action, spelled, table

EVERY_COMMAND_COUNTS = r"""
a; b & c && d || e | f |& g => exec:a exec:b exec:c exec:d exec:e exec:f exec:g
cat f | sort | uniq⏎make 2>&1 | tail => read:f exec:make
(a; { b; }); ! c => exec:a exec:b exec:c
if a; then b; elif c; then d; else e; fi => exec:a exec:b exec:c exec:d exec:e
case $(a) in x|$(b)) c;; (*) d;& esac => exec:a exec:b exec:c exec:d
echo "$(a "$(b)")" `c \`d\`` => exec:b exec-prefix:a? exec:d exec-prefix:c?
echo ${x:-$(a)} $((1 + $(b))); [[ -n $(c) && 1 < 2 ]] => exec:a exec:b exec:c $x doubt
x=$(a) y=(1 $(b)) => exec:a exec:b
diff <(a) <(b) > >(c) => exec:a exec:b exec:c
cat <<A <<'B'⏎$(a)⏎A⏎$(b)⏎B⏎c => exec:a exec:c
cat <<-A | b⏎	\$(no) `a`⏎	A => exec:a exec:b
a # ; b⏎c#d => exec:a exec:c#d
a \⏎ b; c\⏎ x\⏎y => exec:a,b exec:c,xy
exit 1; a => exec:a
time (a); time A=1 b => exec:a exec:b
trap 'rm /tmp/x' EXIT => delete://tmp/x
echo '$(a)' "\$(b)" \; c =>
"""
WORDS = r"""
m 'a b' "c\"d\e" f\ g "" $"h" => exec:m,"a b","c\"d\\e","f g","",h
$'\x72\155' $'a\u00e9' => delete:aé
r''m a; \rm b => delete:a delete:b
touch {a,b{1..2}}.c => write:a.c write:b1.c write:b2.c
m {08..10} '{x,y}' {} => exec:m,08,09,10,"{x,y}",{}
{rm,a} => delete:a
cat ~/a '~/b' ~other/c "$HOME/d" => read:~/a read:./~/b read:~/d read? $HOME
sort --output=$HOME/a => write? $HOME
HOME=/x; cat ~/a => read? doubt
cat *.md src/.e* a/*/b.py a/**/c* '*' => read:*.md?^ read:src/.e*? read:a/**/b.py?^ read:a/**/c*?^ read:"\u002a"
cat .e?v [ab]x => read:.e*v? read:*x?^
cat */../../x .*/x => read? read?
pytest -q tests/*.py -x => exec-prefix:pytest,-q?
cat "src/$F" => read? $F
git commit -m "$(cat <<'E'⏎a (b)⏎E⏎)" => exec:git,commit,-m,"a (b)"
cat 'a\b' => read?
"""
REDIRECTS = r"""
m <a >b 2>>c &>d <>e >|f >&g => read:a read:e write:b write:c write:d write:e write:f write:g exec:m
m >/dev/null 2>&1 >&2 3>&- </dev/stdin <<<x => exec:m
> a => write:a
{ m; } > a => write:a exec:m
m 2 >a 3>b => write:a write:b exec:m,2
m > "$F" => exec:m write? $F
echo x > /dev/tcp/a.example/80 => net:a.example,CONNECT
"""
FOLDERS = r"""
cd a && cat f => read:a/f
cd a; cat f => read:a/f
cd a; rm f => delete:a/f
cd a 2>/dev/null; rm f => delete?
cd a &>/dev/null && rm f => delete:a/f
cd a; rm /tmp/f => delete://tmp/f
cd a || exit 1; rm f => delete:a/f
cd a || { echo no; exit; }; rm f => delete:a/f
set -e; cd a; rm f => delete:a/f
mkdir -p a/b; cd a/b; touch f => write:a/b write:a/b/f
cd /home/dev/app; rm f => delete:f
cd a || cat f => read:f
! cd a && cat f => read:f
cd a && cd b && cd .. && cat f => read:a/f
cd && cat f => read:~/f
(cd a); cat f; cd b & cat g; cd c | cat h => read:f read:g read:h
m | cd a; cat f => exec:m read?
m && cd a; cat f => exec:m read?
if m; then cd a; fi; cat f => exec:m read?
if cd a; then cat f; else cat g; fi => read:a/f read:g
cd - && cat f /etc/g => read://etc/g read?
cd "$D" && cd /tmp && cat f => read://tmp/f $D
while m; do cat f; cd ..; done => exec:m+ read?
for d in a b; do cd $d && cat f && cd ..; done; cat /x => read:a/f read://x read?
pushd a && cat f && popd && cat g => read:a/f read?
sh -c 'cd a'; timeout 1 cd b; /usr/bin/cd c; cat f => read:f
f() { cd a; }; f && cat x => read:a/x
env -C a cat f => read:a/f
cat "$PWD/f" $(pwd)/g; cd a && cat $PWD/h => read:f read:g read:a/h
PWD=/x; cat "$PWD/f" => read?
cd a && cd - && cat f => read:f
(cd a; rm f) 2>/dev/null => delete?
exec 2>&-; cd a; rm f => delete?
(cd a; rm f) | cat => delete?
"""
VARIABLES = r"""
F=a; cat $F "$F.b" ${F}c => read:a read:a.b read:ac
F='a b'; cat $F "$F" => read:a read:b read:"a b"
F='*'; cat $F => read?
IFS=/; F=a/b; cat $F => read?
F=a cat "$F" => read? $F
F=a; F=b m; cat "$F" => exec:m read:a
F=a; F=b :; cat "$F" => read?
F=a; m && F=b; cat "$F" => exec:m read?
m && T=1; echo $T => exec:m $T
F=a; (F=b); cat $F => read:a
F=a; read F; cat $F => read?
F=a; printf -v F b; cat $F => read?
F=a; F+=b; cat $F => read?
F=a; unset F; cat ./$F => read?
F=1; ((F++)); cat $F => read?
F=a; f() { F=b; }; f; cat $F => read?
F=a; sh -c 'cat $F' => read?
F=a; while m; do cat $F; F=b; done => exec:m+ read?
F=a; local F=b; cat $F => read?
F=a; { F=b; } <f; cat $F => read:f read?
F=a; F=b > $F => write:a write:b
f() { local F=a; cat $F; }; f => read:a
F=a; f() { F=b; local F=a; }; f; cat $F => read?
n=$(wc -l < a); i=0; echo $((n + i)); [ $n -gt 0 ]; [[ $# -eq n ]] => read:a
for i in $(seq 3); do echo ${s:i:1}; done => $s
export F=a; cat $F => read:a
TOKEN=$OTHER; echo $TOKEN '$NOT' ${#LENGTH} => $OTHER $LENGTH
printenv TOKEN => exec:printenv,TOKEN $TOKEN
env; set; export -p => exec:env exec:set exec:export,-p
PYTHONPATH=src GIT_PAGER=cat m => exec:m
PYTHONPATH=/home/dev/app/src:. NODE_OPTIONS=--max-old-space-size=4096 MAKEFLAGS=-j4 m => exec:m
F=a; source b; cat $F => exec:source,b read?
"""
LOOPS_AND_FUNCTIONS = r"""
for f in a b; do cat $f; done => read:a read:b
for f in *.md; do cat "$f"; done => read:*.md?+^
for f in $(m); do n; done => exec:m exec:n+
for ((i = 0; i < 3; i++)); do m; done => exec:m+ $i
until m; do n; done; o => exec:m+ exec:n+ exec:o
F=a; for x in 1; do break; F=b; done; cat $F => read?
f() { m; }; f; f => exec:m exec:m
function f { m; } => exec:m
cat() { m; }; cat a; command cat b => exec:m read:b
(rm() { :; }); rm a => delete:a
"""
WRAPPERS = r"""
timeout -k 2 60 nice -n 5 nohup env -u A B=1 command time -p m x => exec:m,x
exec m => exec:m
command -v m =>
ls | xargs -n1 rm => read:. delete?
xargs -I{} m a {} b => exec-prefix:m,a?+
xargs -a list m => read:list exec-prefix:m?+
/bin/zsh -lc 'bash -euo pipefail -c "m x"' => exec:m,x
bash run.sh => exec:bash,run.sh
sudo -u x rm a => exec:sudo,-u,x,rm,a delete:a
/bin/cat a; ./cat b; /tmp/cat c => read:a exec:./cat,b exec:/tmp/cat,c
git -C a -C b log => read:a read:a/b exec:git,-C,a,-C,b,log
git --no-pager -C a -P diff; git -c a=b log => read:a exec:git,--no-pager,-C,a,-P,diff exec:git,-c,a=b,log
source a/activate && m; . b => exec:source,a/activate exec:m exec:source,b
git -C "$D" log => exec-prefix:git,-C? read? $D
apply_patch <<'E'⏎*** Begin Patch⏎*** Delete File: a⏎*** End Patch⏎E => delete:a
"""
DOUBTFUL = [
    *("A\\\n=1 rm a", "readonly F=a"),
    *("eval m", "$M x", "*", "source $F", ". <(m)", "alias ls=m", "hash -p /x ls", "shopt -s dotglob", 'sh -c "$S"'),
    *("PATH=. m", "export PATH=.", "env LD_PRELOAD=x m", "for PATH in .; do m; done", "read PATH", "https_proxy=x m"),
    *(
        "PYTHONPATH=/x m",
        "export $(m)",
        "declare -n a=b",
        "echo ${!x}",
        "env -S 'm x'",
        "timeout $T m",
        "f() { f; }; f",
    ),
    *("cd /tmp && PYTHONPATH=. m", "NODE_OPTIONS='--no-warnings -r ./a' m", "MAKEFLAGS=SHELL=a m", "GIT_DIR=a m"),
    *(
        "x=$(cat a); echo $((x))",
        "test -v 'a[$(m)]'",
        "read x; [ $x ]",
        "read y; x=y; echo ${a[x]}",
        "declare -a a='(1)'",
    ),
    *("while n; do let x; read x; done", "RANDOM=$(cat a)", "a['$(m)']=1", "f() { [[ $1 -eq 1 ]]; }", "set -P"),
    *("HOME=a m", "npm_config_script_shell=a m"),
    *("xargs -I{} sh -c 'm {}'", "m 'a", 'm "a', "m `a", "m $(a", "m ${a", "m |", "m &&", "m )", "fi", "if m; then n"),
    *("cat <<E\nx", "cat <<E", "cat <<E\nE\\\n\nm\nE", "coproc m", "echo $[1]", "echo $'\\0'", "ls @(a|b)", "m\0n"),
    *("echo ${(e)x}", "echo $((m) )", "echo \"${x:-'$(m)'}\"", 'echo "$\\\n(m)"'),
]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        row
        for rows in (EVERY_COMMAND_COUNTS, WORDS, REDIRECTS, FOLDERS, VARIABLES, LOOPS_AND_FUNCTIONS, WRAPPERS)
        for row in table(rows)
    ],
)
def test_effects(line, expected):
    assert spelled(action(line)) == expected


@pytest.mark.parametrize("line", DOUBTFUL)
def test_what_cannot_be_followed_is_a_doubt(line):
    assert action(line).doubts


@pytest.mark.parametrize("line", ["rm a\nm 'b", "eval 'rm a'"])
def test_a_doubt_does_not_hide_what_is_known(line):
    assert spelled(action(line)) == "delete:a doubt"


@pytest.mark.parametrize(
    ("line", "seen"),
    [
        ("rm a", "exec:rm,a"),
        ("/bin/rm a", "exec:rm,a"),
        ("./tools/rm a", "exec:rm,a"),
        ('rm "$F"', "exec-prefix:rm"),
        ("timeout 1 m", "exec:timeout,1,m"),
        ("sudo -u x A=1 /bin/rm a", "exec:rm,a"),
        ("sudo ./rm a", "exec:rm,a"),
        ("sudo sh -c 'cat .env'", "read:.env"),
        ("find . -exec cat {} +", "read-tree:."),
        ("find . -exec rm {} ';'", "exec-prefix:rm"),
        ("bash <<'E'\ngit push\nE", "exec:git,push"),
        ("git -c a=b --no-pager push", "exec:git,push"),
        ("git -C a push", "exec:git,-C,a,push"),
        ("mv .env.local notes.txt", "read:.env.local"),
        ("cp a.txt docs", "write:docs/a.txt"),
        ("mv conf old", "delete-tree:conf"),
        ("mv conf old/", "write-tree:old/conf"),
        (". .env", "read:.env"),
        ("git --no-pager push", "exec:git,--no-pager,push"),
        ("git push --mirr", "exec:git,push,--mirror,--force"),
        ("git add --forc .env", "read:.env"),
        ("git --odd a push", "exec-prefix:git"),
        ("./tools/git push -f", "exec:git,push,--force"),
        ("git rebase -x 'git push -f' main", "exec:git,push,--force"),
        ("cd lib && git show HEAD:lib/a", "read:lib/a"),
        ("rg x .env", "read:.env"),
    ],
)
def test_restrictions_see(line, seen):
    found = action(line)
    views = [*found.observed_views, *((need.effect, need.view) for need in found.needs)]
    canonical = [reading.as_words() for effect, view in views for reading in view.readings(effect)]
    spellings = [spelling for effect, view in views for spelling in (effect, *view.aliases)]
    assert seen in map(str, [*found.observed, *spellings, *canonical])


def test_an_observed_path_keeps_its_other_spellings():
    views = {str(effect): view for effect, view in action("find . -exec cat a ';'").observed_views}
    assert list(map(str, views["read:a"].aliases)) == ["read:~/app/a", "read://home/dev/app/a"]


@pytest.mark.parametrize(
    ("line", "size"),
    [("cat > f <<E\né\nE", 3), ("echo a b > f", 4), ("m > f", None), ("tee f <<< ab", 3), ("curl -d ab a.example", 2)],
)
def test_sizes(line, size):
    assert action(line).needs[0].size == size


@pytest.mark.parametrize(
    ("line", "output", "doubted"),
    [
        ("cd a; rm f", "bash: line 1: cd: a: No such file or directory", True),
        ("cd a; cat f", "(eval):cd:1: no such file or directory: a", True),
        ("cd a; cd ..; cat f", "sh: 1: cd: can't cd to a", True),
        ("set -e; echo $(cd a; rm f)", "bash: cd: a: Not a directory", True),
        ("cd a; rm f", "rm: f: No such file or directory", False),
        ("cd a && rm f", "bash: cd: a: No such file or directory", False),
        ("cd a; rm /tmp/f", "bash: cd: a: No such file or directory", False),
    ],
)
def test_a_cd_is_doubted_when_the_output_shows_that_it_failed(line, output, doubted):
    assert bool(after_output(action(line), output).doubts) == doubted


def test_the_working_folder():
    assert spelled(shell_action("cat a ../b", PLACES, "/home/dev/app/src")) == "read:src/a read:b"


@pytest.mark.parametrize(
    "line",
    [
        "$(" * 5000,
        "(" * 5000,
        "${x:-" * 5000,
        "$((" * 5000,
        "if " * 5000,
        "env " * 5000 + "m",
        "sudo " * 5000 + "m",
        "echo {1..999999999999}",
        "echo " + "{a,b}" * 60,
        "m;" * (limits.EFFECTS_PER_CALL + 1),
        "echo " + "a " * limits.SHELL_PIECES,
        "for a in {1..99}; do " * 9 + ":" + "; done" * 9,
        "".join(f"v{number}=1;" for number in range(limits.SHELL_VARIABLES + 1)),
    ],
    ids=lambda line: line[:16],
)
def test_past_a_limit_the_answer_is_a_doubt(line):
    assert action(line).doubts


def test_a_huge_here_document_is_ordinary():
    (need,) = action("cat > f <<E\n" + "0123456789 $ '\"(\n" * 1_200_000 + "E").needs
    assert need.size == 17 * 1_200_000
