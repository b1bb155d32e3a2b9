from planbound.base.text import quoted, shown


def test_shown_text_is_masked_on_one_line_and_short():
    assert shown("API_TOKEN=abc123 make\n\x1b[2J") == "API_TOKEN=REDACTED make\\n\\x1b[2J"
    assert shown("x" * 500, 10) == "x" * 9 + "…"
    assert shown("x" * 50_000, None) == "x" * 50_000
    assert quoted("a\tb") == "`a\\tb`"


def test_a_cut_inside_a_credential_shows_none_of_it():
    assert "hunter" not in shown("https://me:hunter2hunter2@example.com/", 20)
