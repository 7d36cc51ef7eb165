"""Tells the calls that the model had already chosen when it was corrected from those that it chose after."""

# How many calls one response is believed to hold. A host that has only shown a response or two may leave
# out those that are nothing but calls.
_WHERE_TURNS_SHOW = 1024
_WHERE_RESPONSES_SHOW = 16


class Batch:
    """Where a host shows neither turns nor responses, each call is taken for a decision of its own."""

    def __init__(self) -> None:
        self.shows_turns = False
        self._in_turn = self._responded = self._called = False
        self._calls_left = 0

    @property
    def unheard(self) -> bool:
        return self._calls_left > 0

    def corrected(self) -> None:
        if self.shows_turns and self._in_turn:
            self._calls_left = _WHERE_TURNS_SHOW
        elif self._responded and self._called:
            self._calls_left = _WHERE_RESPONSES_SHOW

    def called(self) -> bool:
        """Was this call chosen before the correction?"""
        self._in_turn = self._called = True
        unheard, self._calls_left = self.unheard, max(self._calls_left - 1, 0)
        return unheard

    def response_started(self) -> None:
        self.close()
        self._in_turn = True

    def response_ended(self, *, cut: bool) -> None:
        if not self.shows_turns:
            self.close()
        self._responded = not cut

    def prompted(self) -> None:
        """A host that shows turns may report a steering correction as it queues it."""
        if not (self.shows_turns and self._called):
            self.close()

    def close(self) -> None:
        self._in_turn = self._responded = self._called = False
        self._calls_left = 0
