from tests.clients.transcripts.samples import COMMAND, FAILURE, SPIRAL, openai_messages, openai_turn
from unstuck.for_clients import Config
from unstuck_clients.formats.transcripts.steps import read_messages
from unstuck_clients.routes.scan.excerpts import Row
from unstuck_clients.routes.scan.scanned_run import scan_run
from unstuck_clients.routes.scan.timeline import Gap


def timeline(messages):
    return scan_run(read_messages(messages), Config(), with_timeline=True).timeline


def test_steps_are_told_apart_even_after_the_stop():
    drawn = timeline([*openai_messages(10)[:-1], *openai_turn("new", "cat Makefile", "all: gadget sprocket")])
    assert "".join(cell.state[0] for cell in drawn.cells) == "op" + "nn" + "rr" * 9 + "nn"
    assert [cell.step for cell in drawn.cells if cell.after_cut] == list(range(10, 24))
    assert drawn.exhibits[0].rows == [Row("bash", COMMAND, FAILURE, 4)]


def test_far_steps_are_folded_and_none_is_lost():
    *cells, gap = timeline(openai_messages(300)).cells
    assert len(cells) < 100
    assert gap == Gap(603 - len(cells), 602 - len(cells))


def test_a_loop_in_one_response_is_quoted_from_where_it_began():
    opening = "A different opening, said once and never again in these words. "
    (exhibit,) = timeline([{"role": "assistant", "content": opening + SPIRAL}]).exhibits
    assert exhibit.passage.length == len(opening + SPIRAL)
    assert exhibit.passage.text[100:-1] in SPIRAL


def test_a_healthy_run_has_none():
    assert timeline(openai_messages(2)) is None
