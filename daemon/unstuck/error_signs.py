"""The phrases that tell what an error means.

They are searched in lower case, with addresses removed and identifiers split into words, so that
`rate_limit_error`, `RateLimitError` and "rate-limit error" read alike. Every gap is bounded, which keeps
each search linear.
"""

import re


def _any(*phrases: str) -> re.Pattern[str]:
    """Any of the phrases, at the start of a word. `…` stands for a few words of the same sentence."""
    return re.compile(r"\b(?:" + "|".join(phrases).replace("…", r"(?:[^.]|\.(?! )){0,100}?") + ")")


_NOT = r"(?:not|n't|no longer)"
_CREDENTIAL = r"(?:api ?key|access key|(?:access|auth|bearer|refresh|security|session|api) token|credentials?)"

# The provider says outright that the trouble is its own and will pass, whatever else it mentions.
PASSING = _any(
    r"overloaded|temporar(?:y|ily) (?!credential|security|access|token|key)|transient|high (?:demand|load|traffic)",
    r"(?:at|over|insufficient|no|out of) capacity|capacity (?:exceeded|constraint)|server (?:is )?(?:too )?busy",
    r"loading (?:the )?model(?!:| architecture| hyper| vocab)|model…(?:is|currently|still) loading",
    r"model…not ready|warming up|under maintenance",
    r"econn|etimedout|enotfound|eai again|epipe|e(?:net|host)unreach|socket hang up",
    r"(?:connection|network) (?:was )?(?:reset|refused|closed|lost|aborted)|timed out|deadline exceeded",
    r"could ?n[o']t parse the json body",
)

NO_ALLOWANCE = _any(r"limit: 0(?![\d.,]\d)\b", r"limit 0, ", r"no free quota")

OVERFLOW = _any(
    r"context (?:length|window|size|limit)…(?:exceed|overflow|too (?:long|small|large)|full|is (?:only )?\d)",
    r"(?:exceed|over|beyond|(?:longer|larger|greater|more) than|reached|out of room)…"
    r"context (?:length|window|size|limit)",
    r"maximum (?:context|prompt|input|sequence|model) (?:token )?(?:length|size)|max model len|context overflow",
    r"(?:prompt|input|request|payload|messages?|conversation|context|entity|body)"
    r" (?:is |was |are )?too (?:long|large|big)",
    r"(?:input|prompt) (?:tokens?(?: count)?|length)…exceeds? the (?:\w+ )?(?:max|limit)",
    r"range of input length|model token limit|too large for model|too many (?:input|total text)",
    r"reduce the length of the messages|tokens \+ .?max new tokens|tokens limit reached",
)

SHORT_WINDOW = _any(
    r"per (?:min|sec)|[rt]p[ms]\b|(?:requests?|tokens?) ?/ ?(?:min|sec)|concurren|in flight|too (?:fast|quickly)"
)
LONG_WINDOW = _any(
    r"per (?:day|week|month)|[rt]pd\b|(?:daily|weekly|monthly|hourly|\d+ hour|session)…(?:limit|quota|allowance)",
    r"per 86400s|(?:limit|quota) for (?:today|the (?:day|week|month))",
)
USAGE_WINDOW = _any(
    r"usage (?:limit|cap)|(?:hit|reached) your (?:\w+ )?limit|exhausted your (?:capacity|quota)",
    r"(?:quota|limit) will (?:be )?re(?:set|fresh|new)|(?:reached|limit|usage)…resets\b|out of extra usage",
    r"premium (?:requests?|model)…(?:quota|allowance|limit)|使用上限",
)

BILLING = _any(
    r"insufficient (?:\w+ )?(?:quota|balance|credit|fund)|(?:balance|credits?)…(?:too low|insufficient|not enough)",
    r"(?:out of|more|no|not enough|have any|used all available|depleted your…) (?:credits|funds|balance)",
    r"(?:credits?|balance) (?:\w+ ){0,2}(?:exhausted|depleted)|payment (?:required|failed|is required)",
    r"budget…exceeded|exceeded…budget|spend(?:ing)? (?:limit|cap)|hard limit|key limit exceeded",
    rf"billing…(?:{_NOT} (?:active|enabled)|disabled|to be enabled)|enable billing|arrear|overdue|past due|unpaid",
    r"key with a higher…limit|(?:subscription|trial|plan) (?:has )?(?:expired|ended)|recharge|余额不足|欠费",
    r"requires? an? (?:active |paid )?(?:subscription|paid plan)|(?:no|valid) payment method",
)
# OpenAI means an empty account by this sentence, and Google a rate limit.
PLAN_EXCEEDED = _any(r"exceeded your current quota")
GOOGLE_RATE = re.compile(r"resource.exhausted|google\.dev|googleapis|gemini|aliyun|alibabacloud", re.IGNORECASE)

THROTTLED = _any(r"rate ?limit|too many requests|throttl|resource (?:has been )?exhausted|slow down")

AUTH = _any(
    rf"(?:invalid|incorrect|missing|no|expired|bad|wrong|revoked) (?:\w+ ){{0,2}}{_CREDENTIAL}",
    rf"{_CREDENTIAL}…(?:invalid|incorrect|missing|expired|revoked|disabled|leaked|required|must be set"
    rf"|{_NOT} (?:valid|found|set|provided|configured))",
    rf"(?:unable to|could ?{_NOT}|failed to) (?:locate|load|find|resolve)…(?:credentials|authentication)",
    r"unauthori[sz]ed|unauthenticated|authentication (?:error|fail|required)|not (?:authori[sz]ed|logged in)",
    r"permission (?:denied|error)|access denied|forbidden|invalid grant|expired token|token (?:has |is )?expired",
    rf"{_NOT} have (?:access|permission)|insufficient (?:permission|scope)|(?:run|use) /login|(?:log|sign) ?in again",
    r"(?:account|organi[sz]ation|project)…(?:disabled|deactivated|suspended|banned|must be verified)",
    rf"(?:country|region|location|territory)…{_NOT} supported|unsupported (?:country|region|location)",
)

MODEL = _any(
    rf"(?:models?|deployment|engine)\b…(?:{_NOT} (?:found|exist)|decommissioned|deprecated|retired|end of its life)",
    r"(?:unknown|invalid|unsupported|no such|not a valid|unrecognized) model|no (?:endpoints|allowed providers)",
    rf"model (?:\S+ )?(?:is )?{_NOT} supported|model (?:identifier|id|name) is invalid|not found error…model",
    rf"{_NOT} support (?:tool|function|chat|image|vision)|requires more system memory|no models? loaded",
    r"on demand throughput is ?n[o']t supported|not a chat model",
)

RETRYABLE = _any(
    r"(?:try|retry)(?: again| your request)? (?:later|shortly|soon|in a)|you can retry|time ?out\b(?! must| should)",
    r"internal (?:server )?error|server error|service unavailable|bad gateway|upstream connect|connection error",
)

REQUEST = _any(
    r"invalid (?:request|argument|parameter|prompt|schema|value|type|image)|bad request|validation (?:error|exception)",
    r"(?:unsupported|unknown|unrecognized|missing required) (?:request )?(?:parameter|value|argument|field)",
    r"content (?:management |filtering |moderation )?(?:policy|filter)|usage polic|prohibited content",
    r"(?:blocked|flagged|filtered)…(?:safety|moderation|policy)|inappropriate content|content exists risk",
    r"unprocessable|extra inputs are not permitted|roles must alternate|tool use.? ids",
)

STATUS = re.compile(
    r"""(?:^|\b(?:status(?: ?code)?|code|http(?:/[\d.]{1,3})?|error|exception|status was|responded with|returned)"""
    r"""[\\"':=( ]{1,5}|[\[(](?=\d{3}[ \])]))([45]\d\d)(?![\d.,:/]\d|\w| tokens| ms)"""
)
