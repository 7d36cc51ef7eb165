"""Every reason to hold back a verdict on a stream, and its bound."""

from typing import NamedTuple


class TextExcuse(NamedTuple):
    room: float  # times the usual amount, unless the row gives characters
    reason: str


WORK = TextExcuse(4 / 3, "It is a reply or an argument, which a cut would destroy.")
CODE = TextExcuse(2, "It looks like code or markup, where equal parts are common.")
ROWS = TextExcuse(4, "It is data in rows, which is meant to have an end.")
NEWS_BETWEEN = TextExcuse(3, "New words stand between the copies of several long passages.")
TEMPLATE = TextExcuse(12, "One long passage keeps returning, as a template or a chain of facts does.")
ASKED_FOR = TextExcuse(1.25, 'You asked for an amount ("200 lines"), and the model may miscount.')
# What is excused with no amount in sight, such as a count towards a total or a list of moves, ends here too.
MAX_EXCUSED_CHARS = 256 * 1024
