"""What a misspelt name was meant to be."""

from collections.abc import Collection
from difflib import get_close_matches

_OTHER_WORDS = {
    "streamer": "broadcaster", "owner": "broadcaster", "admin": "staff", "member": "subscriber",
    "mute": "timeout", "remove": "delete", "flag": "review", "permaban": "ban",
    "spam": "repetition", "caps": "capitals", "swearing": "profanity", "politics": "controversial",
    "words": "terms", "word": "text", "term": "text", "pattern": "regex", "expires": "until",
}  # fmt: skip


def did_you_mean(written: str, choices: Collection[str]) -> str:
    """The question with a space before it, or nothing if no choice is near."""
    word = written[:50].strip().lower()
    near = [
        *(choice for choice in choices if choice in (word, _OTHER_WORDS.get(word))),
        *(choice for choice in choices if len(word) > 2 and choice.startswith(word.removesuffix("s"))),
        *get_close_matches(word, choices, n=1, cutoff=0.7),
    ]
    return f" Did you mean {near[0]!r}?" if near else ""
