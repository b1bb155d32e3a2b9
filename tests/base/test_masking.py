import pytest
from hypothesis import given
from hypothesis import strategies as st

from planbound.actions.places import places_for
from planbound.actions.shell.effects import shell_action
from planbound.algebra.commands import CommandScope
from planbound.algebra.expressions import parse_effect
from planbound.base import limits
from planbound.base.credential_names import looks_like_credential
from planbound.base.masking import MASK, mask_credentials, masked_arguments
from planbound.base.text import shown

# `§` is where the credential stands.
HIDDEN = [
    "API_KEY=§ make",
    "export DB_PASSWORD='§'; m",
    "m --password=§ --token § -v",
    'm --client-secret "§"',
    "curl -H 'Authorization: Bearer §' -H \"X-Api-Key: §\" a.example",
    "curl -H 'Cookie: §'",
    """curl -d '{"password": "§", "a": 1}'""",
    r'curl -d "{\"password\": \"§\"}"',
    "curl -u me:§ https://me:§@a.example/?a=1&access_token=§&key=§",
    "curl me:§@a.example/x -x me:§@10.0.0.1:80; HTTPS_PROXY=me:§@proxy:1 m -database 'me:§@tcp(h)/db'",
    "allow net:me:§@a.example",
    "mysql -p$(echo §)",
    'export DB_PASSWORD="$(printf %s § | base64 -d)"',
    "echo § | su -",
    "echo § | vercel env add A; kinit me <<< §",
    "ab -A § a.example",
    "mysql -u root -p§ db",
    "docker login -u me -p §",
    "`exec:m,--token,§` is not permitted",
    'exec:curl,-H,"Authorization: Bearer §",-u,me:§',
    "exec-prefix:mysql,-p§",
    'exec:sh,-c,"API_KEY=§ make"',
    "read:a/token=§",
    "aws configure set aws_secret_access_key §; git config user.password §",
    "exec:npm,config,set,//r.example/:_authToken,§",
    "gh secret set A --body §; twine upload -p § a; sqlcmd -P §; vault login §",
    "exec:gh,secret,set,A,-b,§ exec:vault,login,§ exec:openssl,rsa,-passin,pass:§",
    "echo § | docker login --password-stdin; echo '§' | sudo -S m",
    """python -c "api_key = '§'"; node -e 'f({token: "§"})'""",
    "gh auth login --with-token <<< '§'; cat <<< § | sudo -S m",
    "curl -su me:§ a.example; curl -b 'session=§' -H 'apikey: §' a.example",
    "curl https://hooks.slack.com/services/T0/B0/§ https://api.telegram.org/bot123456:§/getMe",
    "unrar x -p§ a.rar; rar a -hp§ a.rar b; mongostat -p §; cqlsh -p §; plink -pw § a; useradd -p § me",
    "redis-cli AUTH §; mysqladmin -u root password §; nmcli dev wifi connect home password § ifname a",
    "htpasswd -b a me §; htpasswd -nbB me §",
    "rabbitmqctl add_user me §",
    "mc alias set a http://a.example me §",
    "vault operator unseal §",
    "sqlplus scott/§",
    "xfreerdp /u:me /p:§ /v:a",
    "az keyvault secret set --name a --value §; security unlock-keychain -p § a; podman pull --creds=§ a",
    """psql -c "ALTER USER a WITH PASSWORD '§'"; mysql -e "create user 'a'@'%' identified by '§'" a""",
    "PASS=§ DB_PW=§ SSHPASS=§ m --authkey § -o user=a,pass=§ 'Server=a;Pwd=§;'",
    """curl -H PRIVATE-TOKEN:§ -H 'token: §' -d '{"password" : "§"}' -d 'a=b&pass=§'""",
    """python -c 'os.environ["API_KEY"] = "§"; get(a, auth=("me", "§"))'""",
    "cat > a <<E\ndb:\n  token: §\npassword = §\nE",
    "echo 'machine a.example login me password §' > .netrc",
    "/bin/echo § | sudo -S m; echo § | tr -d '\\n' | docker secret create a -",
    "alias m='mysql -p§'; setx API_KEY §; jq --arg password § . a; http a.example X-API-Key:§",
    "openssl aes-256-cbc -k § -in a; pulumi config set a --secret §; m jdbc:oracle:thin:me/§@a:1521/b",
    """php -r 'f(["password" => "§"]);'; mongosh --eval 'db.auth("me", "§"); f({pwd:"§"})'""",
    "echo '<password>§</password>' > a.xml",
    "yes § | sudo -kS m; echo § | sudo --stdin m; echo § | smbpasswd -s me; read -r DB_PASSWORD <<< §",
]
ORDINARY = [
    "npm i a@npm:b@latest c@npm:d@1.2; docker pull a:1@sha256:00; cat read:logo@dark.png; ssh me@a.example",
    "secret:DEPLOY_TOKEN",
    'deploy --token "$TOKEN" --password=${PASSWORD}',
    'curl -H "Authorization: Bearer $TOKEN"',
    "git show 4dfa520c11ae72d07ddaa24dfa520c11ae72d07d",
    "cat src/auth/token.py docs/task-list-of-things-to-do-before-release.md",
    "the token expired; secret: none",
    "m --max-tokens 5 --token-file a --password-stdin b",
    "mkdir -p a; sort --key 2; docker run -u 1000:1000 -p 80:80 a",
    "git push -u origin main:main",
    "git clone ssh://git@a.example:22/b",
    "exec:grep,-r,password,src",
    "token = next(tokens); rg api_key src/v2/handlers",
    "secret:Deploy2Production src/token.py:12",
    "vault login -method=oidc; gh secret set API_KEY --repo a/b",
    "PASS=0; PASS=$((PASS + 1)); PWD=/home/dev m pass=true; echo PASS: test_parser1",
    "grep password 'a.txt'; git commit -m 'Fix login password reset'; htpasswd -c a me; sqlplus /nolog @a/b.sql",
    "redis-cli get a; mysqladmin status; az tag add-value --value a; curl -H 'Accept: a' -H \"token: $T\" a",
    "cat > a.py <<E\ntoken = tokens[0]\npassword = None\nsecret: bytes\nE",
    "echo a | git hash-object --stdin; echo b; getent passwd; openssl req -keyout a.pem; printf '%s' a",
]


@pytest.mark.parametrize("text", HIDDEN)
def test_credentials_are_masked(text):
    assert mask_credentials(text.replace("§", "hunter2")) == text.replace("§", MASK)


@pytest.mark.parametrize("token", ["ghp_" + "a1" * 18, "sk-proj-" + "A1" * 12, "AKIA" + "A1" * 8, "xoxb-" + "1" * 12])
def test_well_known_shapes(token):
    assert mask_credentials(f"m {token} x") == f"m {MASK} x"


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_text_is_left_alone(text):
    assert mask_credentials(text) == text


@pytest.mark.parametrize("text", ["token: §", "x-api-key:§", "api_key = §", "m //r.example/:_authToken §"])
def test_a_telling_name_before_a_random_word(text):
    assert mask_credentials(text.replace("§", "Zq81x9Lm4Tr8Vw2")) == text.replace("§", MASK)


def test_an_argument_is_masked_whole():
    argv = ("m", "--token", "a b", "PGPASSWORD=c, d", "--token", "--verbose")
    assert masked_arguments(argv) == ("m", "--token", MASK, f"PGPASSWORD={MASK}", "--token", "--verbose")


def test_names():
    yes = ["GH_TOKEN", "PGPASSWORD", "OPENAI_API_KEY", "apiKey", "AWS_SECRET_ACCESS_KEY", "MYSQL_PWD", "DB_PASS"]
    no = ["PWD", "PATH", "KEY", "PASS", "MAX_TOKENS", "TOKEN_FILE", "SSH_AUTH_SOCK", "CACHE_KEY", "GIT_AUTHOR_NAME"]
    assert list(filter(looks_like_credential, yes + no)) == yes


pieces = st.sampled_from(
    ["--token", "token=", "-u", "a:b", "Authorization: ", '"', "'", "\\", ",", " ", "`", "x", "\n"]
)


@given(st.lists(st.lists(pieces, max_size=4).map("".join), max_size=4))
def test_a_masked_effect_still_parses(arguments):
    assert len(parse_effect(mask_credentials(CommandScope(["m", *arguments]).text)).argv) == len(arguments) + 1


@pytest.mark.parametrize(
    ("line", "masked"),
    [
        ('sshpass -p "one two" ssh a', 'sshpass -p "§" ssh a'),
        ("zip -P \\\n  abc a.zip", "zip -P \\\n  § a.zip"),
        ("git clone 'https://me:one two@a.example/r'", "git clone 'https://me:§@a.example/r'"),
        ("printf 'API_KEY=%s' abc > a", "printf 'API_KEY=§' § > a"),
        ("m --token=to'k'en", "m --token=§"),
        ('P=abc; Q=$P; U=me; curl -u "$U:$Q" a', 'P=§; Q=$P; U=me; curl -u "$U:$Q" a'),
        ("echo ${DB_PASSWORD:-abc} d", "echo ${DB_PASSWORD:-§} d"),
        ("don't run `zip -P 'a b' c`", "don't run `zip -P '§' c`"),
        ("sudo -S m <<E\nabc\nE\nls", "sudo -S m <<E\n§\nE\nls"),
        ('sshpass -p "cut sho', 'sshpass -p "§'),
        ("deny exec-prefix:mysql with -pabc", "deny exec-prefix:mysql with -p§"),
    ],
)
def test_a_word_is_masked_where_it_stands(line, masked):
    assert mask_credentials(line) == masked.replace("§", MASK)


@pytest.mark.parametrize(
    "text",
    [
        "deny exec-prefix:mysql with -p*",
        "deny exec-prefix:curl with --token=*",
        "mysql -p db; redis-cli -p 6379; curl -b cookies.txt a; openssl rsa -passin env:A",
        "npm config set registry https://r.example",
        'zip -P "$(cat a)" b; curl https://a.example:8080/a@b',
    ],
)
def test_what_only_resembles_a_credential(text):
    assert mask_credentials(text) == text


def test_what_lies_past_the_limit_is_not_shown():
    filler = ["a"] * limits.MASKED_CHARACTERS
    line = mask_credentials(" ".join(["zip", *filler, "-P", "abc"]))
    assert line.startswith("zip a a") and line.endswith(MASK) and "abc" not in line
    effect = parse_effect(mask_credentials(CommandScope(["zip", *filler, "-P", "abc"]).text))
    assert (effect.argv[0], effect.argv[-1]) == ("zip", MASK) and "abc" not in effect.argv


def test_a_marked_effect_is_exact_until_it_is_shown():
    (need,) = shell_action('export DB_PASSWORD=abc; m "$DB_PASSWORD"', places_for("/app")).needs
    assert need.effect == parse_effect("exec:m,abc") and parse_effect("exec-prefix:m,abc").contains(need.effect)
    assert shown(need.effect) == f"{need.effect}" == f"exec:m,{MASK}"
    assert shown(parse_effect("exec:m,abc")) == "exec:m,abc"
