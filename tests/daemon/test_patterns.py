import subprocess
import sys

import pytest

from unstuck.settings.patterns import compile_pattern, matches


def test_searches_without_regard_to_case():
    assert matches("größe (zu|über)", "Fehler: GRÖẞE ÜBER dem Limit")
    assert not matches("^limit", "over the limit")


@pytest.mark.parametrize(
    ("pattern", "reason"), [("(a", r"missing \)"), ("(?<=a)b", "invalid perl operator"), (r"(a)\1", "escape")]
)
def test_an_invalid_pattern_gives_the_reason_and_logs_nothing(pattern, reason, capfd):
    with pytest.raises(ValueError, match=reason):
        compile_pattern(pattern)
    assert capfd.readouterr().err == ""


def test_lone_surrogates_in_text_and_pattern():
    assert matches("a.b", "a\ud83db")
    assert matches("\ud83d", "a\ud83db")


def test_a_pattern_that_would_backtrack_for_ever_ends():
    assert not matches("^(a+)+$", "a" * 1_000_000 + "!")


def test_re2_is_not_imported_until_a_pattern_exists():
    code = "import sys, unstuck; unstuck.Guard().prompt('go on'); print('re2' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
