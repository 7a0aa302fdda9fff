"""Chat and decisions for the learning loop to learn from."""

import itertools
import random

from comity.message import Message
from comity.review import decisions, intake

CHANNEL = "examplefox"
_OPENINGS = (
    "that jump was", "this boss is", "the new map looks", "honestly the music is", "your setup is",
    "last run was", "chat today is", "the patch feels", "that dodge was", "my coffee is",
)  # fmt: skip
_ENDINGS = (
    "so clean", "really hard", "pretty good", "kind of slow", "amazing", "way better now", "a bit scary",
    "too fast for me", "just perfect", "wild lol", "worth the wait", "not bad at all",
)  # fmt: skip
SMALL_TALK = [f"{opening} {ending}" for opening, ending in itertools.product(_OPENINGS, _ENDINGS)]
random.Random(0).shuffle(SMALL_TALK)
USES = (
    "get {}", "lol what a {}", "@mossy77 total {}", "{} {} {}", "nobody wants a {} in here",
    "typical {} behaviour", "go home {}", "chat look at this {} trying to play",
)  # fmt: skip
_GROUPS = ("team", "mid", "support", "jungler", "squad", "lobby", "healer", "tank", "duo", "guild")
# A community that removes one harmless-looking kind of remark.
JIBES = [
    frame.format(group)
    for frame in (
        "this {} is pure compost", "compost {} again", "my {} belongs in the compost", "what a compost {}",
        "{} diff, straight compost", "absolute compost from our {}", "queue gave me a compost {}",
        "compost tier {} tonight",
    )
    for group in _GROUPS
]  # fmt: skip
_clock = itertools.count(1)


def post(desk, texts, channel=CHANNEL, author=None):
    """Far enough apart that none is another's context. Return their ids."""
    numbers = [next(_clock) for _ in texts]
    messages = [
        Message(author or f"viewer{n}", text, 300 * n, str(n)) for n, text in zip(numbers, texts, strict=True)
    ]
    intake.take(desk, [intake.Post(channel, message) for message in messages])
    return [message.id for message in messages]


def rule(desk, texts, action, channel=CHANNEL, norms=None, author=None, source="moderator"):
    """Post texts and decide each. Return the decisions."""
    made = []
    for message_id in post(desk, texts, channel, author):
        item = decisions.report(desk, channel, message_id, "mod_one")
        if norms is not None:
            decisions.relabel(desk, item, norms, "mod_one")
        made.append(decisions.decide(desk, item, decisions.Decision(action, "mod_one", source)))
    return made


def teach(desk, channel=CHANNEL):
    """Enough for a version that takes "compost" for harassment. Return the removals."""
    rule(desk, SMALL_TALK[:40], "approve", channel)
    return rule(desk, JIBES, "remove", channel, ["harassment"])
