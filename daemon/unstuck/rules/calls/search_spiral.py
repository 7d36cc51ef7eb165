from ...evidence.calls.call import Pattern, SeenCall
from ...evidence.calls.recent import RecentCalls
from ..examples import Example, shell, word
from ..rule import Answer, Threshold
from . import CallRule

_ONE_TOPIC = 0.6
_KEPT_SEARCHES = 20


class SearchSpiral(CallRule):
    """One pattern was searched for in {search_tries} places, or ever looser patterns on one topic,
    and nothing new was found."""

    kind, rank = "search_spiral", 5
    advice = "What you look for may not exist. List what is there, and work from that."
    catches = Example("Place after place", lambda n: shell(f"grep -r sap_meter {word(n)}"))
    leaves = Example("Searches that find something", lambda n: shell(f"grep -r sap_meter {word(n)}", word(n)))
    search_tries = Threshold(3)
    evidence = "weak"

    def clear(self) -> None:
        self._searches: list[tuple[Pattern, SeenCall]] = []

    def see(self, call: SeenCall, recent: RecentCalls) -> Answer:
        pattern = call.request.pattern
        literal = self.settings.literal_rules
        if call.progressed and not call.result.failed and (pattern or not literal):
            self.clear()
            return None
        if (
            pattern is None
            or (call.result.failed and not call.result.missing)
            or not (call.decision or literal)
        ):
            return None
        oldest = call.turn - self.settings.window_turns
        earlier = [it for it in self._searches[-_KEPT_SEARCHES:] if it[1].turn > oldest]
        self._searches = [*earlier, (pattern, call)]
        needed = self.needed(self.search_tries, least=3)
        tool = call.request.tool

        same = [search for other, search in self._searches if other.key == pattern.key]
        places = len({search.request.place for search in same})
        # A spiral may set out from a place that the user named, but the rest are the agent's own guesses.
        guesses = len({search.request.place for search in same if search.room == 1})
        if places >= needed and guesses >= needed - 1:
            reason = f"One pattern was searched for in {places} places with {tool}, finding nothing new."
            return self.found(reason, same[0].step)
        chain = [(pattern, call)]
        for search in reversed(earlier):
            if _loosens(search[0], chain[-1][0]):
                chain.append(search)
        if len(chain) > needed:  # loosening a pattern twice is how anyone searches
            reason = f"{len(chain)} ever looser {tool} searches on one topic found nothing new."
            return self.found(reason, chain[-1][1].step)
        return None


def _loosens(before: Pattern, after: Pattern) -> bool:
    shared = len(set(before.triples).intersection(after.triples))
    on_topic = shared > 0 and shared >= _ONE_TOPIC * min(len(before.triples), len(after.triples))
    return (
        on_topic and before.key != after.key and after.reach <= before.reach - (shared < len(before.triples))
    )
