"""The words by which people name each norm and language when they write about their rules."""

import re

from comity.text.language import LANGUAGES

NOUNS = {
    "discrimination": r"racis\w*|sexis\w*|(?:homo|trans|bi|xeno|islamo|fat|queer)phob\w*|bigot\w*|slurs?"
    r"|hate ?speech|hateful|discriminat\w*|misogyn\w*|misandr\w*|(?:able|age)is[mt]|anti.?semit\w*",
    "harassment": r"harr?ass?\w*|bull(?:y|ying|ies)|insult\w*|name.calling|personal attacks?|trash.?talk\w*"
    r"|roast\w*",
    "threat": r"threat\w*",
    "profanity": r"swear\w*|curs(?:e|es|ing)|cuss\w*|profan\w*",
    "nsfw": r"nsfw|sexual(?!it| orientation)\w*|porn\w*|lewd\w*",
    "self_harm": r"suicid\w*|self.?harm\w*",
    "doxing": r"dox\w*|(?:personal|private) (?:info\w*|details|questions)",
    "illegal": r"illegal\w*|drugs?|piracy",
    "spoiler": r"spoil\w*",
    "controversial": r"politic(?:s|al)|religio\w*|drama|controvers\w*",
    "begging": r"beg(?:s|ging|gars?)?",
    "advertising": r"advert\w*|self.?promo\w*|scam\w*",
    "backseating": r"back.?seat\w*|hints?|tips|advice",
}
_PATTERNS = {name: re.compile(rf"\b(?:{words})\b", re.IGNORECASE) for name, words in NOUNS.items()}

_OWN_NAMES = {
    "en": "eng englisch inglés ingles inglês anglais inglese", "de": "deutsch ger", "nl": "nederlands",
    "es": "español espanol castellano", "fr": "français francais", "it": "italiano", "pl": "polski",
    "pt": "português portugues", "tr": "türkçe turkce", "ru": "русский", "uk": "українська", "sv": "svenska",
    "no": "norsk", "da": "dansk", "fi": "suomi", "cs": "čeština", "hu": "magyar", "ro": "română",
    "ja": "日本語", "ko": "한국어", "zh": "中文 mandarin", "ar": "العربية", "tl": "filipino", "fa": "farsi",
}  # fmt: skip
# Each language's code by its names, in small letters.
LANGUAGE_CODES = {name.lower(): code for code, name in LANGUAGES.items()} | {
    name: code for code, names in _OWN_NAMES.items() for name in names.split()
}


def norms_named(text: str) -> list[str]:
    return [name for name, pattern in _PATTERNS.items() if pattern.search(text)]
