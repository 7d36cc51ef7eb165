"""Every reason to hold back a verdict on calls, and its bound. `literal_rules` leaves the table empty.

A call takes the first row whose sign it shows. An excused repeat is first corrected as weak evidence, after
`room` times the usual count. Each later correction takes `MAX_ROOM` times that count, until a call brings
news. So no word keeps one call with one result from a correction by call 50 and a stop by call 150.
"""

from math import inf

from ..evidence.calls.signs import Excuse, Sign

MAX_ROOM = 10
# Calls with these signs go only to the rules that read waits.
WAITS = Sign.PAUSED | Sign.POLLED

EXCUSES = (
    # Time has passed, which is a fact. Whatever the words say, that is never a stop.
    Excuse(Sign.PAUSED, inf, False, "The agent slept, or the call blocked."),
    Excuse(Sign.PAUSED_AT_THE_END, 2, False, "It slept, but the job says that it has ended."),
    Excuse(Sign.PAUSED_AND_FAILED, 5, False, "It slept, then tried again what had failed."),
    Excuse(Sign.SLOW, MAX_ROOM, False, "The call took ten seconds or more, as a wait that times out does."),
    # The rest are guesses.
    Excuse(Sign.POLLED, 9, True, "It asks after a job, or the result says that one is running."),
    Excuse(Sign.FAILED_MEANWHILE, 2, True, "Several calls failed, and say that something still runs."),
    Excuse(Sign.ASKED_FOR, MAX_ROOM, True, 'You asked for it ("15 times"), or the model counts ("6 of 15").'),
    Excuse(Sign.UNSEEN, MAX_ROOM, True, "The result is a bare receipt, yet the model sees something new."),
    Excuse(Sign.EXPECTED_NO, MAX_ROOM, True, "You asked for a survey, in which a refusal is an answer."),
    Excuse(Sign.BATCH, 3, True, "A scroll, or a call that works off many items, may find more each time."),
    Excuse(Sign.LISTING, 3, True, "One thing in a list has ended, and others may not have."),
    Excuse(Sign.UNDER_WAY, 3, True, 'The result hints at work under way ("85%", "yet").'),
    Excuse(Sign.GUESSED_FAILURE, 1, False, "Each call has a new target, and only words say that it failed."),
    Excuse(Sign.NEW_TARGET, 1, True, "Each call has a new target: an audit gets one refusal from each."),
    Excuse(Sign.NEW_CURSOR, 1, True, "A filtered listing can give many empty pages."),
    Excuse(Sign.TIMED, MAX_ROOM, True, "The command measures time, so its timings may be the point."),
    Excuse(Sign.OTHER_IDS, 2, False, "It worked, and names another id each time, which may be another item."),
)
