"""The words by which people name each norm and signal when they write about their rules."""

import re

_TOPICS = {
    "discrimination": r"racis\w*|sexis\w*|\w+phobi\w*|bigot\w*|hate ?speech|hateful|slurs?|discriminat\w*"
    r"|misogyn\w*|ableis\w*|antisemit\w*",
    "harassment": r"harass\w*|bully\w*|insult\w*|name.calling|personal attacks?|trash.?talk\w*|roast\w*",
    "threat": r"threat\w*",
    "profanity": r"swear\w*|curs(?:e|es|ing)|cuss\w*|profan\w*",
    "nsfw": r"nsfw|sexual\w*|porn\w*|lewd\w*",
    "self_harm": r"suicid\w*|self.?harm\w*",
    "doxing": r"dox\w*|(?:personal|private) (?:info\w*|details|questions)",
    "illegal": r"illegal\w*|drugs?|piracy",
    "spoiler": r"spoil\w*",
    "controversial": r"politic\w*|religio\w*|drama|controvers\w*",
    "begging": r"beg(?:s|ging)?",
    "advertising": r"advert\w*|self.?promo\w*|scams?",
    "backseating": r"back.?seat\w*|hints?|tips|advice",
}
_PATTERNS = {name: re.compile(rf"\b(?:{words})\b", re.IGNORECASE) for name, words in _TOPICS.items()}


def norms_named(text: str) -> list[str]:
    return [name for name, pattern in _PATTERNS.items() if pattern.search(text)]
