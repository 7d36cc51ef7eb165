"""The phrases that tell what an error means.

They are searched in lower case, with addresses removed and identifiers split into words, so that
`rate_limit_error`, `RateLimitError` and "rate-limit error" read alike. Every gap is bounded, which keeps
each search linear.
"""

import re
from collections.abc import Callable


def _any(*phrases: str) -> Callable[[str], bool]:
    """Looks for any of the phrases at the start of a word. `…` stands for a few words of one sentence."""
    either = "|".join(phrases).replace("…", r"(?:[^.]|\.(?! )){0,100}?")
    pattern = rf"\b(?=\w)(?:{either})"
    # Compiled at the first error, not at start-up.
    return lambda text: re.search(pattern, text) is not None


_NOT = r"(?:not|n't|no longer)"
_KEY = r"(?:(?:api ?|access )key|(?:access|auth|bearer|refresh|security|api) token|credentials?)"
_CONTEXT = r"context (?:length|window|size|limit)"

# The trouble is the provider's or the network's and will pass, whatever else the message mentions.
PASSING = _any(
    r"overloaded|transient|temporar(?:y|ily) (?!credential|security|access|token|key)",
    r"(?:high|heavy) (?:demand|load|traffic)|server (?:is )?(?:too )?busy|under maintenance",
    r"(?:at|over|insufficient|no|out of) capacity|capacity (?:exceeded|constraint)",
    r"(?<!error )loading (?:the )?model|model…(?:(?:is|currently|still) loading|not ready)|warming up",
    r"econn|etimedout|enotfound|eai again|epipe|e(?:net|host)unreach|getaddrinfo|name resolution",
    r"(?:connection|network) (?:was )?(?:reset|refused|closed|lost|aborted)|socket hang up",
    r"timed out|deadline exceeded|error sending request|fetch failed|max retries exceeded with url",
    # A client's JSON is never wrong by itself: the body was cut on its way.
    r"could ?n[o']t parse the json body",
    # The model wrote something that the provider could not use. The next sample will differ.
    r"tool use failed|failed to call a function|malformed function call|model produced invalid",
    # An edge proxy that cannot route answers so; a provider that lacks the model says which.
    r"404 status code \(no body\)",
)

# A gateway's bare wrapper, or an edge proxy's web page: its status is not the provider's word on the request.
NOT_THE_PROVIDER = _any(r"provider returned error|doctype html|html>")

# Our own proxy's refusal. It quotes a call, whose words say nothing of the provider.
STOPPED_BY_US = _any(r"unstuck stopped")

NO_ALLOWANCE = _any(r"limit: 0(?![.,]\d)\b|limit 0, |no free quota")

OVERFLOW = _any(
    rf"{_CONTEXT}…(?:exceed|overflow|too (?:long|small|large)|full|is (?:only )?\d)",
    rf"(?:exceed|over |beyond|(?:longer|larger|greater|more) than|reached|out of room)…{_CONTEXT}",
    r"max(?:imum)? (?:allowed )?(?:context|prompt|input|sequence|model) (?:token )?(?:len|size|limit)",
    r"(?:prompt|input|request|payload|messages?|conversation|context|entity|body)"
    r" (?:is |was |are |as )?too (?:long|large|big)",
    r"(?:input|prompt|total) (?:tokens?(?: count)?|length)(?: of)?[ (\d,)]{1,16}exceeds? "
    r"(?:the )?(?:[\w']+ )?(?:max|limit)(?![^.]{0,60} per )",
    r"(?:input|prompt|message|request) (?:exceeds|more than) (?:the )?max(?:imum)? (?:length|size|tokens)",
    r"range of input length|model token limit|too large for model|too many (?:input|total text)",
    r"reduce the length of the messages|tokens \+ .?max new tokens|tokens limit reached|context overflow",
    rf"cannot truncate prompt|input token count…exceeds|{_CONTEXT} of only",
    r"(?:supports only|only supports)(?: up to)? [\d,.]{1,12}[km]? (?:context|(?:input )?tokens)",
)

SHORT_WINDOW = _any(
    r"per (?:min|sec)|[rt]p[ms]\b|(?:requests?|tokens?|calls?) ?/ ?(?:min|sec)",
    r"concurren(?!cy issue)|in flight|too (?:fast|quickly)",
)
LONG_WINDOW = _any(
    r"per (?:day|week|month|86400s)|[rt]pd\b|(?:requests?|tokens?|calls?) ?/ ?(?:day|month)",
    r"(?:daily|weekly|monthly|hourly|\d{1,3} hour) (?:[\w/]+ ){0,3}(?:limit|quota|allowance|allocation)",
    r"(?:limit|quota) for (?:today|the (?:day|week|month))",
)
USAGE_WINDOW = _any(
    r"(?<!not your )usage (?:limit|cap\b)|(?:hit|reached) your (?!rate)(?:\w+ )?limit|session limit reached",
    r"exhausted your (?:capacity|quota)|out of extra usage|free usage…exceeded|quota refresh",
    r"\w{0,30}使用上限",
    r"(?<!rate )(?:quota|limit) (?:will (?:be )?re(?:set|fresh|new)|reached…resets)",
    r"(?:subscription|plan|free) quota|premium (?:requests?|model)…(?:quota|allowance|limit)",
)

BILLING = _any(
    r"insufficient (?:\w+ )?(?:quota|balance|credit|fund)|(?:balance|credits?)…(?:too low|insufficient)",
    r"(?:out of|more|no|not enough|have any|used all available) (?:credits|funds|balance)",
    r"(?:credits?|balance) (?:\w+ ){0,2}(?:exhausted|depleted|not enough)|(?:exceeded|depleted) your…credits",
    r"payment (?:is )?(?:required|failed)|(?:no|valid) payment (?:method|instrument)|recharge",
    r"\w{0,30}(?:余额不足|欠费)",
    r"(?<!retry )budget…exceeded|exceeded(?! retry)…budget|spend(?:ing)? (?:limit|cap)|hard limit",
    rf"billing…(?:{_NOT} (?:active|enabled)|disabled|to be enabled)|enable billing|billing error",
    r"arrear|overdue|past due|unpaid|(?:subscription|trial|plan) (?:has )?(?:expired|ended)",
    r"key limit exceeded|key with a higher…limit|have no quota|quota exceeded.{0,3}upgrade",
    r"requires? an? (?:\w+ )?(?:subscription|paid plan)|extra usage is required|usage not included",
    r"to use…upgrade to",
)
# Beside a usage window, an offer of more credits is only the other way out.
OR_WAIT = _any(r"or (?:try again|wait)|resets? (?:at|on|in|\d)")
# OpenAI means an empty account by these sentences; Google and Alibaba mean a rate limit.
PLAN_EXCEEDED = _any(r"exceeded your current quota|quota exceeded.{1,3}check your plan")
PLAN_MEANS_RATE = _any(r"resource.exhausted|google|gemini|aliyun|alibabacloud")

THROTTLED = _any(
    r"rate ?limit|too many requests|throttl|resource (?:has been )?exhausted|slow down",
    r"service quota exceeded|exceed(?:s|ed) (?:the|your) service quota",
)

AUTH = _any(
    rf"(?:invalid|incorrect|missing|no|expired|bad|wrong|revoked) (?:\w+ ){{0,2}}{_KEY}",
    rf"{_KEY}…(?:invalid|incorrect|missing|expired|revoked|disabled|leaked|required|must be set)",
    rf"{_KEY}…{_NOT} (?:valid|found|set|provided|configured)|(?:did ?n[o']t|must) provide an api key",
    rf"(?:unable to|could ?{_NOT}|failed to) (?:locate|load|find|resolve)…(?:credentials|authentication)",
    r"unauthori[sz]ed|unauthenticated|auth(?:entication)? (?:error|fail|required)|failed to authenticate",
    r"not (?:authori[sz]ed|logged in|allowed to (?:access|use))|(?:run|use) /login|(?:log|sign) ?in again",
    r"permission (?:denied|error)|access denied|forbidden|insufficient (?:permission|scope)|re ?authenticat",
    r"(?:missing|invalid|no) auth(?:entication|orization)?\b",
    r"invalid grant|expired token|token (?:has |is |has been )?(?:expired|revoked)|signature…does not match",
    r"(?:not|\w+n't) have (?:access|permission)|missing environment variable|only authorized for",
    r"(?:account|organi[sz]ation|project)…(?:disabled|deactivated|suspended|banned|must be verified)",
    rf"(?:country|region|location|territory)…{_NOT} supported|unsupported (?:countr|region|location)",
)

MODEL = _any(
    rf"(?:models?|deployment|engine)\b…(?:{_NOT} (?:found|exist)|decommissioned|deprecated|retired)",
    r"(?:unknown|invalid|unsupported|no such|not a valid|unrecognized) model|not found error…model",
    r"no (?:endpoints|(?:allowed|eligible) provider|models? loaded)|not a chat model|end of its life",
    rf"model (?:\S+ )?(?:is )?(?:{_NOT} supported|no longer available)|model (?:identifier|id) is invalid",
    r"(?:not|\w+n't) support (?:tool|function|chat|image|vision)|on demand throughput is ?n[o']t supported",
    r"requires more system memory|issue with the selected model",
)

# Weaker than PASSING: a wrapper says these of any error, so a named cause goes first.
RETRYABLE = _any(
    r"(?:try|retry)(?: again| your request)? (?:later|shortly|soon|in a)|you can retry",
    r"time ?out\b(?! must| should)|connection error|something went wrong|unexpected error",
    r"(?:internal|server) error|service unavailable|bad gateway",
    r"upstream (?:connect|(?:request|stream|service) (?:failed|error))",
    r"(?:model|provider) (?:is )?(?:currently )?unavailable",
)

# These only spell out status 400 or 422, whatever its cause was.
REFUSED = _any(r"invalid request error|bad request|unprocessable")
REQUEST = _any(
    r"invalid (?:request(?! error)|argument|parameter|prompt|schema|value|type|image|url)",
    r"(?:unsupported|unknown|unrecognized|missing required) (?:request )?(?:parameter|value|argument|field)",
    r"validation (?:error|exception)|field required|extra inputs are not permitted|keyword argument",
    r"(?:parameter|argument)…(?:invalid|not (?:valid|supported))|not supported (?:with|for|by) this model",
    r"roles must alternate|tool use.? ids|must be followed by tool|without its required|image…exceeds?",
)
MODERATED = _any(
    r"content (?:management |filtering |moderation )?(?:policy|filter)|usage polic|prohibited content",
    r"(?:blocked|flagged|filtered)…(?:safety|moderation)|(?:input|prompt|content) was flagged",
    r"inappropriate content|content exists risk",
)

# The last resort, for a message that gives no status and no sign of passing: its shape.
TOO_BIG = _any(
    r"(?:tokens|prompt|inputs?|context)\b…(?:exceed|(?:more|longer|larger) than|too long)(?:[^.]{0,40}?)"
    r"(?:max|length|model|allowed)",
)
NAMES_A_FIELD = _any(
    r"(?:messages|tools|contents?|input|functions)(?:\.|\[)\d",
    r"(?:max (?:output |completion )?tokens|temperature|top [pk]\b|tool (?:choice|use|result)|schema"
    r"|response format|reasoning (?:effort|content)|thought signature|budget tokens|role|parameter)"
    rf"…(?:must|should be|expected|required|missing|invalid|{_NOT} (?:be|both|allow|support))",
)

# A number is a status only where statuses stand: first, in brackets, or after a word such as "code".
STATUS = re.compile(
    r"(?:^|\b(?:status(?: was)?|code(?: was)?|http(?:/[\d.]{1,3})?|error|exception|responded with|returned"
    r"""|failed)[\\"':=( ]{1,5}|[\[(](?=\d{3}[ \])]))([45]\d\d)(?![.,:/]\d|\w| tokens| ms| bytes)"""
)
