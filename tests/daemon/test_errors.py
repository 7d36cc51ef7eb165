from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from unstuck.unattended.error_waits import reset_at
from unstuck.unattended.errors import classify
from unstuck_protocol import Settings

CLASSES = {
    "transient": [
        ("", None),
        ("The flux capacitor hiccuped", None),
        ("Read 401 bytes, then the peer hung up", None),
        ("Our servers are overloaded (invalid_request_error)", 400),
        ("The upstream request failed", 400),
        ("400 Provider returned error", None),
        ("<html><body>Checking your browser</body></html>", 403),
        ("BadRequestError from the worker", 502),
        ("Could not check your API key: invalid reply from the vault", 503),
        ("Refreshing the access token failed: connect ECONNRESET", 401),
        ("Quota exceeded: 60 requests per minute. Add a valid payment method for more.", 429),
        ("You get 10 requests per minute and 500 per day", 429),
        ("You have reached your rate limit", 403),
        ("We are temporarily shedding load (not your usage limit)", None),
        ("Too many tokens, slow down", None),
        ("Input tokens exceed the maximum of 40000 per minute", None),
        ("You exceeded your current quota (RESOURCE_EXHAUSTED)", 429),
        ("Daily limit hit, try again in 4 minutes", 429),
        ("The retry budget was exceeded", None),
        ("code: tool_use_failed", 400),
        ("expected value at line 1 column 1", None),
        ("Something broke, see https://example.com/billing/payment-required", None),
        ("An error occurred (ServiceQuotaExceededException) when calling the Converse operation", 400),
        ("Too much is in flight for your balance.\nRetry-After: 20", 402),
    ],
    "quota": [
        ("You are over this week's usage limit", 400),
        ("Weekly token allowance used up", 429),
        ("Rate limited. Try again in 5 hours.", 429),
        ("You exceeded your current quota: RequestsPerDayPerUser, retry in 9s", 429),
        (
            "You’ve hit your usage limit. Purchase more credits or try again later.",
            None,
        ),
        ("Slow down.\nretry-after-ms: 86400000", 429),
    ],
    "auth": [
        ("", 401),
        ("HTTP 403", None),
        ("Missing authorization header", None),
        ("That API key has been revoked", 400),
        ("InternalServerError: please reauthenticate", 500),
        ("Invalid API key · Retrying in 3 seconds", None),
        ("Nope. x-ratelimit-remaining: 99", 401),
        ("Nope.\nRetry-After: 30", 401),
    ],
    "billing": [
        ("Error code: 402", None),
        ("RateLimitError: insufficient_quota", 429),
        ("You exceeded your current quota.", 429),
        ("Your team ran out of credits", 403),
        ("您的账户余额不足", 429),
        ("Requests per minute, limit: 0. Retry in 8s.", 429),
        ("Quota exceeded. Check your plan and billing details.", None),
        ("You are at your usage limit, and out of credits.", None),
        ("Nope.\nRetry-After: 30", 402),
        ("Insufficient balance\nRetry-After: 86400", 429),
        ("You exceeded your current quota.\nretry-after-ms: 900", 429),
    ],
    "model": [
        ("The model acme-2.5 does not exist", 400),
        ("ModelNotFoundError", 500),
        ("tiny-1b doesn't support tools", None),
    ],
    "overflow": [
        ("The model has a context length of only 2048 tokens", None),
        ("", 413),
        ("The provider rejected the prompt as too long", None),
        ("ContextWindowExceededError", 500),
        ("Request too large: 90000 tokens per minute allowed, 120000 asked", 429),
        ("The prompt has more than the 8192 allowed", None),
        ("authentication_error: big-3 supports only 256K context.", 401),
    ],
    "request": [
        ("Provider returned error: unsupported parameter top_k", 400),
        ("No.", 451),
        ("unstuck_stopped: `curl` timed out 4 times", 400),
        ("invalid_request_error: unknown parameter seed", 400),
        ("messages[3].role is odd", None),
        ("temperature must lie between 0 and 2", None),
        ("Stopped by the content filter", None),
        ("Your prompt was flagged", 403),
    ],
}


@pytest.mark.parametrize(
    ("expected", "message", "status"), [(name, *case) for name, cases in CLASSES.items() for case in cases]
)
def test_class(expected, message, status):
    result = classify(message, status, Settings())
    assert (result.error_class, result.retry) == (expected, expected == "transient")


@pytest.mark.parametrize(
    ("message", "status", "most"),
    [
        ("No.", 400, 3),
        ("Nothing here", 404, 3),
        ("[422] no", None, 3),
        ("BadRequestError: the gnomes are out", None, 3),
        ('{"type": "invalid_request_error", "message": "The gnomes are out"}', 400, 3),
        ('{"message": "The gnomes are out", "status": "INVALID_ARGUMENT"}', None, 3),
        ("No.", 500, None),
        ("No.", None, None),
        ("Overloaded", 400, None),
    ],
)
def test_a_refusal_of_unknown_wording_earns_a_few_retries(message, status, most):
    found = classify(message, status, Settings())
    assert (found.retry, found.max_retries) == (True, most)


def test_the_given_status_outranks_one_in_the_text():
    assert classify("HTTP 400", 500, Settings()).retry


def test_the_cause_at_the_end_of_a_huge_trace_is_read():
    assert classify("  at frame\n" * 100_000 + "invalid api key", None, Settings()).error_class == "auth"


@pytest.mark.parametrize(
    ("message", "seconds"),
    [
        ("try again in 1m3s", 63),
        ("Try again in 850ms.", 0.85),
        ("retry after 1.5 Seconds", 1.5),
        ("Please wait about 2 minutes", 120),
        ("try again in a minute", 60),
        ("try again in 1 day, 2 hours and 5 minutes", 93_900),
        ("retry in 1,200 seconds", 1200),
        ("resets in 01:02:03", 3723),
        ("Retry-After: 30", 30),
        ("retry-after-ms: 250", 0.25),
        ('{"retry_after": 2.5}', 2.5),
        ('{\\"retryDelay\\": \\"7s\\"}', 7),
        ("retry_delay { seconds: 41 }", 41),
        ('{"resets_in_seconds":5000}', 5000),
        ("try again in 0s", None),
        ("timed out after 30 seconds", None),
        ("try again in 5 more places", None),
        ("retry after 2027-01-01 at 00:00 UTC", None),
        ("try again in 999999999 days", None),
        ("The model does not exist; wait 5 minutes if it is new", None),
    ],
)
def test_stated_wait(message, seconds):
    assert classify(message, None, Settings()).retry_after_s == seconds


def unix(iso):
    return datetime.fromisoformat(iso).timestamp()


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("Access resumes on 2027-04-01 at 00:00 UTC.", "2027-04-01T00:00Z"),
        ("Locked until 2027-03-14T08:30:15+02:00", "2027-03-14T06:30:15Z"),
        ("resets 11pm (Asia/Tokyo)", "2027-03-13T14:00Z"),
        ("resets 12:30am (Asia/Tokyo)", "2027-03-13T15:30Z"),
        # The clocks go forward in the night before this one.
        ("resets 6am (America/New_York)", "2027-03-14T10:00Z"),
        ("resets Mar 20, 9am (UTC)", "2027-03-20T09:00Z"),
        ("resets Jan 2 at 9am (UTC)", "2028-01-02T09:00Z"),
        ("resets Monday 9:00 GMT+1", "2027-03-15T08:00Z"),
        ("resets at midnight UTC", "2027-03-14T00:00Z"),
        ("Retry-After: Sun, 14 Mar 2027 07:28:00 GMT", "2027-03-14T07:28Z"),
        ('"X-RateLimit-Reset":"1805000000000"', "2027-03-14T04:53:20Z"),
        ("resets 11pm", None),
        ("resets 11pm (Mars/Olympus)", None),
        ("resets 2027-02-31 00:00 UTC", None),
        ("resets 2020-01-01 00:00 UTC", None),
        ("2027-03-20 00:00 UTC something failed", None),
    ],
)
def test_reset_time(message, expected):
    assert reset_at(message, unix("2027-03-13T12:00Z")) == (expected and unix(expected))


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("or try again at 11:12 PM.", "2027-03-13T14:12Z"),
        ("or try again at 5:12 PM.", "2027-03-14T08:12Z"),
        ("or try again at Mar 20th, 2027 5:12 AM.", "2027-03-19T20:12Z"),
        ("resets 10pm", "2027-03-13T13:00Z"),
        ("resets 10pm (UTC)", "2027-03-13T22:00Z"),
        # It is 9 PM, and the limit ends some seconds into this minute.
        ("or try again at 9:00 PM.", "2027-03-13T12:01Z"),
        ("resets 10pm PST", None),
        ("resets 10pm (Mars)", None),
        ("resets at 2027-03-14 10:00:00", None),
    ],
)
def test_a_time_printed_for_the_person_is_local(message, expected):
    assert reset_at(message, unix("2027-03-13T12:00Z"), ZoneInfo("Asia/Tokyo")) == (
        expected and unix(expected)
    )


def test_users_patterns_win():
    tuned = Settings(transient_patterns=("FLAKY vault",), permanent_patterns=("vault", "kaput"))
    assert classify("flaky vault: invalid api key", 401, tuned).retry
    assert classify("vault: invalid api key", 401, tuned).error_class == "auth"
    assert classify("Kaput, try again in 5s", 503, tuned).error_class == "request"


PIECES = [
    "resets ",
    "try again in ",
    "retry-after: ",
    "9",
    "99:",
    "00",
    " UTC",
    "pm",
    "(A/b)",
    "+",
    "Feb ",
    "ſ",
    "٣",
]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from([*PIECES, "\ud83d", "s", "m", " ", "."])).map("".join))
def test_any_wait_that_is_read_lies_ahead(message):
    wait, moment = classify(message, None, Settings()).retry_after_s, reset_at(message, 1.8e9)
    assert wait is None or wait > 0
    assert moment is None or moment > 1.8e9
