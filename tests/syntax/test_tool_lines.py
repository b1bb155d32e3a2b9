import pytest

from planbound.base.masking import mask_credentials
from planbound.syntax.document import Document
from planbound.syntax.formatter import format_text
from planbound.syntax.lines import parse_line


@pytest.mark.parametrize(
    ("line", "said", "mended"),
    [
        ("allow tool:t,n=100..0", "no number lies", "allow tool:t,n=0..100"),
        ("allow tool:t,n=1,n=2", "no value can meet both", "allow tool:t,n=1+2"),
        ("allow tool:t,n=1..,n=..5", "takes one condition", "allow tool:t,n=1..5"),
        ("allow tool:t,a=1,a.b=2", "no value can meet", "allow tool:t,a.b=2"),
        ("allow tool:t,n<=100", "as a range", "allow tool:t,n=..100"),
        ("deny tool:t,n>100", "as a range", "deny tool:t,n=100.."),
        ("deny tool:t,n=>100", "as a range", "deny tool:t,n=100.."),
        ("deny tool:t,a=<b", "as a range", 'deny tool:t,a="<b"'),
        ("allow tool:t,n==3", "one `=`", "allow tool:t,n=3"),
        ("allow tool:t,n:3", "one `=`", "allow tool:t,n=3"),
        ("allow tool:t,n=0...100", "plain numbers", "allow tool:t,n=0..100"),
        ("allow tool:t,n=0..1,000", "no commas", "allow tool:t,n=0..1000"),
        ("allow tool:t,path=../x", "double quotes", 'allow tool:t,path="../x"'),
        ("allow tool:t,c=EUR,USD", "join values", "allow tool:t,c=EUR+USD"),
        ("deny tool:t,c=EUR|USD", "join values", "deny tool:t,c=EUR+USD"),
        ("deny tool:t,c=[EUR+USD]", "no brackets", "deny tool:t,c=EUR+USD"),
        ("allow tool:t,c=EUR+", "missing beside", "allow tool:t,c=EUR"),
        ("allow tool:t,phone=+123", "missing beside", 'allow tool:t,phone="+123"'),
        ("allow tool:t,c='EUR'", "double quotes", 'allow tool:t,c="EUR"'),
        ("deny tool:t,force=True", "write `true`", "deny tool:t,force=true"),
        ("allow tool:t,cc=null", "write `none`", "allow tool:t,cc=none"),
        ("allow tool:t,cc=", "value is missing", "allow tool:t,cc=none"),
        ("allow tool:t,dry_run", "`ARGUMENT=VALUE`", "allow tool:t,dry_run=true"),
        ("allow tool:t,", "missing after a comma", "allow tool:t"),
        ("allow tool:t,to=*@*.com", "one `*`", "allow tool:t,to=*.com"),
        ("allow tool:t,items[0].n=1", "argument's name", "allow tool:t,items.n=1"),
        ("deny tool:t,n!=1", "negated", None),
        ("deny tool:t except tool:t,to=*a*", "one `*`", "deny tool:t except tool:t,to=*"),
        ("deny tool:t,c=EUR\u200b", "invisible", "deny tool:t,c=EUR"),
        ("allow tool:t, n=1", "missing after a comma", "allow tool:t n=1"),
        ("allow read:a total n 5", "only a `tool:`", "allow read:a"),
        ("allow tool:t total n 1,000", "expected a number", "allow tool:t total n 1000"),
        ("allow tool:t total n -5", "not negative", "allow tool:t total n 5"),
        ("allow tool:t total n 5 total n 6", "twice", "allow tool:t total n 5"),
        ("allow tool:t,n=EUR total n 5", "no number", "allow tool:t,n=EUR"),
        ("allow tool:t total n", "expected a number", None),
        ("once t(a", "between brackets", "once t(a)"),
        ("once t()", "between brackets", "once t"),
        ("once t(a b)", "between brackets", "once t(a,b)"),
        ("once t (a)", "without a space", "once t(a)"),
        ("require a(x) before b", "by position", "require a(x) before b(x)"),
        ("require a befor b", "did you mean", "require a before b"),
        ("require a(x) before a(y)", "waits for itself", None),
        ("define t as shell:command", "one argument", "define t as shell:{command}"),
        ('define t as shell:"git {words}"', "one argument", "define t as shell:{words}"),
    ],
)
def test_a_mistake_is_an_error_with_a_fix(line, said, mended):
    problem = parse_line(line, "plan").problem
    assert said in problem.message
    fixed = (
        None
        if problem.replacement is None
        else line[: problem.span.start] + problem.replacement + line[problem.span.end :]
    )
    assert fixed == mended
    assert fixed is None or ", " in line or parse_line(fixed, "plan").problem is None


@pytest.mark.parametrize(
    ("written", "canonical"),
    [
        ("TOOL:t,b=2.50,a=3.0+1..3+-0", "tool:t,a=0+1..3,b=2.5"),
        ('tool:t,a="x"+"17"+"none"+none+""', 'tool:t,a=""+"17"+"none"+x+none'),
        ('tool:"a,b",to="a+b@x"+"c d"', 'tool:"a,b",to="a+b@x"+"c d"'),
        ("tool:t,to=a@x+*@x TOTAL b 1.0 calls 2 total a 0", "tool:t,to=*@x calls 2 total a 0 total b 1"),
    ],
)
def test_a_grant_has_one_spelling(written, canonical):
    assert parse_line(f"allow {written}", "plan").statement.text == canonical


def test_tools_that_wait_for_each_other_are_an_error():
    document = Document("require a before b\nrequire b(x) before c(x)\nrequire a before c\nrequire c before a", "plan")
    assert [number for number, _ in document.problems] == [3]


def test_the_new_keywords_are_still_names_of_tools():
    assert Document("once require before total\nrequire before before total\nonly-tools total", "plan").problems == []


def test_the_formatter_aligns_totals_and_closes_up_brackets():
    text = 'allow tool:a TOTAL Amount 3 calls 1\nallow tool:bb,x=Y total n 1\nREQUIRE "a (b"( x , y ) Before b(x,y)\n'
    assert format_text(text, "plan") == (
        'allow tool:a       total Amount 3  calls 1\nallow tool:bb,x=Y  total n 1\nrequire "a (b"(x,y) before b(x,y)\n'
    )


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("`tool:t,password=hunter2,n=4` is", "`tool:t,password=REDACTED,n=4` is"),
        ('tool:t,auth.token=["a b"+c],n=4', "tool:t,auth.token=REDACTED,n=4"),
        ("tool:t,token=none,n=4", "tool:t,token=none,n=4"),
        ('tool:t,line="curl -u me:hunter2 x",n=4', 'tool:t,line="curl -u me:REDACTED x",n=4'),
        ("tool:t,url=https://x/?token=hunter2,n=4", "tool:t,url=https://x/?token=REDACTED,n=4"),
    ],
)
def test_a_credential_is_masked_and_the_other_conditions_stay(text, masked):
    assert mask_credentials(text) == masked
