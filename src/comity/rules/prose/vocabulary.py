"""How rules are worded. Everything here is in small letters and without apostrophes."""

import re

from comity.rules.topics import LANGUAGE_CODES, NOUNS

ROLE = {
    "subscriber": r"subs?|subscribers?|subscribed|subbed|members?",
    "vip": r"vips?",
    "moderator": r"mods?|moderators?",
    "regular": r"regular (?:viewers?|chatters?)|regulars?",
}
NEWCOMERS = r"(?:(?:new|first.time) (?:chatters|viewers|accounts|users|people)|newcomers|first.timers)"
ANY_ROLE = "|".join(ROLE.values())
LANGUAGE = "|".join(LANGUAGE_CODES)
SITES = {
    r"(?:twitch )?clips?": ("clips.twitch.tv",), "twitch": ("twitch.tv",), "imgur": ("imgur.com",),
    "youtube|yt": ("youtube.com", "youtu.be"), "twitter|x": ("twitter.com", "x.com"), "gyazo": ("gyazo.com",),
    "reddit": ("reddit.com", "redd.it"), "spotify": ("spotify.com",), "wikipedia": ("wikipedia.org",),
    "discord": ("discord.gg", "discord.com"), "instagram": ("instagram.com",), "tiktok": ("tiktok.com",),
    "bluesky": ("bsky.app",), "soundcloud": ("soundcloud.com",), "github": ("github.com",),
}  # fmt: skip
# A backslash stands for a slash in a link, where it would part the items of a list.
HOST = r"(?<![\w.-])(?:[a-z\d-]+\.)+[a-z]{2,}(?:[/\\][\w-]+)*"
SITE = rf"{HOST}|{'|'.join(SITES)}"
_STREAMERS = r"(?:other|another) (?:streamer|stream|broadcaster|channel|(?:content )?creator|youtuber)s?"
PERSON = (
    rf"{_STREAMERS}|(?:the |my |our |other |fellow |an? )*(?:{ANY_ROLE}|viewers?|chatters?|streamers?|guests?"
    r"|broadcasters?|people|users|friends|team ?mates|players|politicians|community|chat)"
    r"|me|us|others|each other|one another|(?:your|my)self|(?:any|every|some)(?:one|body)(?: else)?"
)
TRAIT = (
    r"race|gender(?: identity)?|sex|sexuality|sexual orientation|religion|ethnicity|nationality|disability"
    r"|disabilities|skin colou?r|identity"
)
WISH = (
    r"gift\w*|free \w+|subs?|subscriptions?|money|follow(?:s|ers| ?backs?)?|shout.?outs?|raids?|donations?"
    r"|bits|skins|keys|codes"
)
_ASK = r"(?:ask|asking|beg|begging)(?: (?:me|us|chat))?"
_OF_ME = r"(?:my|our|(?:any|some|every)(?:one|body)s|peoples|others|your(?: own)?|the streamers)"
_FOR_MOD = rf"{_ASK} (?:for|to be(?:come)?|to get) (?:an? )?(?:mod(?:s|ded|erator)?|vip)\b(?! permission)"

# What "no" is said of, beyond the nouns. A name is a norm or a signal, or two of them.
_FORBIDDEN = {
    "discrimination": r"(?:racial|religious|ethnic) (?:slurs?|hat\w+|jokes|insults|abuse|discrimination)"
    r"|(?:attack|insult|mock|hat|jok|derogatory|offensive|harass|judg|mak\w+ fun)\w*(?: \w+){0,4}"
    rf" (?:for|over|about|based on|because of) (?:their |{_OF_ME} )?(?:{TRAIT})(?<!religion)(?<!sex)"
    r"|n.word|nazi\w*|prejudice|derogatory (?:terms|language)|hate.based",
    "harassment": r"hib|sexual harassment|(?:body|slut).?sham\w+|flam(?:e|ing)|abuse|abusive|belittl\w+"
    r"|(?:attack(?:ing)?|mock(?:ing)?|mak\w+ fun of|(?:swear|curs|cuss)\w* at|hat\w+ (?:on|towards?))"
    rf" (?:{PERSON})|call\w* (?:{PERSON}) names"
    rf"|comment\w* (?:on|about) {_OF_ME} (?:looks|appearance|body|weight)",
    "threat": r"death threats?|intimidat\w+|(?:wish|incit|encourag)\w* (?:harm|death|violence)",
    "profanity": r"(?:bad|foul|strong|vulgar|crude|explicit) (?:language|words)|vulgarity|f.bombs?",
    "nsfw": r"creep(?:y|s|ing|iness)?|flirt\w*|horny|thirst\w*|nud(?:e|es|ity)|sex|perv\w*|innuendos?"
    r"|(?:adult|explicit|18\+) (?:content|material|topics|images)|hit(?:ting)? on|objectif\w+"
    r"|dirty (?:jokes|talk)|inappropriate (?:ascii|text art)",
    "self_harm": r"self.?destruct\w+|self.?injur\w+",
    "doxing": rf"(?:{_OF_ME} )?(?:(?:real|last|full) names?|(?:home )?address(?:es)?$|phone numbers?)"
    rf"|{_ASK} (?:about |for )?(?:{_OF_ME} (?:age|location|address|real name|(?:personal|private) life)"
    r"|where (?:i|we|people) (?:live|work)|how old i am)|(?:personal|private) (?:data|question)",
    "illegal": r"pirat(?:ed|ing)|cracked games|criminal|crimes?|(?:(?:buy|sell)\w* )?(?:drugs|cheats|hacks)",
    "spoiler": r"(?:ruin|reveal|giv\w+ away)\w* (?:the |any )?"
    r"(?:story|plot|ending|twist|surprise|(?:match |game )?result)s?|(?:story|plot) details",
    "controversial": r"(?:sensitive|divisive|heated|hot.button) (?:topics?|subjects?|issues|debates?)",
    "begging": rf"{_ASK} (?:\w+ )?for (?:an? )?(?:{WISH})",
    "begging backseating": _FOR_MOD,
    "advertising": r"ads|promo(?:s|tions?)?|plug(?:s|ging)?|self.?advert\w+|sell(?:ing)?|solicit\w+|shill\w*"
    r"|phishing|f4f|(?:follow|sub) ?(?:for|4) ?(?:follow|sub)|(?:referral|affiliate) (?:links?|codes?)"
    r"|promot\w+ (?:your\w*|other|channels|streams|products)|(?:discord|server) invites?"
    r"|your (?:own )?(?:stream|channel|socials)s?|(?:tell\w* \w+|say\w*|announc\w+) (?:that |when )?youre"
    r" (?:going live|live|(?:going to |about to )?stream\w*)|(?:i.?m )?going live",
    "backseating": r"tell\w* (?:me|us|the streamer) (?:(?:how|what|where|which \w+) to|what i should)"
    r"|(?:unsolicited|unwanted|unasked) (?:advice|help|tips|hints)|coaching|(?:puzzle )?solutions"
    r"|help(?: me)?$",
    "other_streamers": r"(?:(?:compar\w+ (?:me|us) (?:to|with)|(?:trash|shit).?talk\w*|bad.?mouth\w*"
    rf"|talk\w* (?:down(?: on)?|(?:bad\w*|trash) about)|bash\w*|disrespect\w*) )?{_STREAMERS}",
    "incivility": r"toxic\w*|troll\w*|rude\w*|disrespect\w*|negativity|hate|hostil\w+|uncivil|mean|jerks?"
    r"|dicks?|ass(?:hole|hat)?s?|arse(?:hole)?s?|a.holes?|douche\w*|pricks?|(?:pick|start)\w* fights",
    "repetition": r"spam\w*",
    "repeats": r"(?:repeat\w*|repetitive|duplicate) (?:yourself|messages?|(?:the )?same \w+)"
    r"|(?:past\w+ )?(?:the )?same (?:message|thing|question)s? (?:over|again|repeatedly|multiple)",
    "flood": r"flood\w*",
    "walls": r"walls? of (?:text|emotes)|(?:text|emote).?walls?|copy.?past(?:as?|es?)|long messages|essays",
    "capitals": r"(?:all.?|full )?caps(?:.?lock)?(?: spam\w*)?|capital letters|capitals|upper.?case",
    "art": r"(?:ascii|text|braille|unicode) (?:arts?|pictures?|images?)|ascii",
    "zalgo": r"zalgo|glitch\w* text",
    "links": r"links?|urls?|hyperlinks?|linking",
}
# What can be allowed. Only words for the whole of a rule switch it off.
_WELCOME = {
    "profanity": rf"(?:light |mild |some |casual )?(?:{NOUNS['profanity']}|{_FORBIDDEN['profanity']})",
    "nsfw": r"nsfw",
    "spoiler": NOUNS["spoiler"],
    "controversial": r"politic(?:s|al)|controvers\w*",
    "begging": r"beg(?:ging)?",
    "advertising": r"advert\w*|self.?promo\w*|(?:promot|plug)\w* your(?:self| (?:own )?(?:stream|channel)s?)",
    "backseating": r"back.?seat\w*|hints|advice|game(?:play)? tips|tell\w* me (?:how to play|what to do)",
    "other_streamers": _STREAMERS,
    "language": r"(?:all|any|other|every) languages?",
    **{name: _FORBIDDEN[name] for name in ("repetition", "walls", "capitals", "art", "zalgo", "links")},
}
_KEEP = r"keep (?:it|things|(?:the )?chat)"
# Rules that say what to do.
_DUTIES = {
    "incivility": rf"(?:be|stay|play|stays|remain|{_KEEP}|youre|its) (?:an? )?"
    r"(?:nice|kind|civil|respectful|polite|friendly|courteous|decent|excellent|considerate|positive|chill)"
    rf"|respect (?>{PERSON})(?! (?:decision|rule|time|choice|call|privacy|opinion))|respect$|behave"
    rf"|treat (?:{PERSON})\S* (?:with (?:respect|kindness)|(?:how|as|the way) you\w*)"
    r"|(?:good|positive) vibes only|(?:show|have) (?:some )?respect",
    "profanity nsfw": rf"(?:{_KEEP} |this is an? )?(?:pg(?!.?13)|(?:family|kid).friendly)|{_KEEP} clean",
    "profanity": r"(?:watch|mind) your language|keep (?:your |the )?language clean",
    "nsfw": rf"{_KEEP} (?:sfw|pg.?13|safe for work)",
    "doxing": rf"keep (?:your )?(?:{NOUNS['doxing']}) private|respect (?:{_OF_ME} )?privacy",
    "spoiler": rf"(?:{_KEEP} |this is an? )?spoiler.free",
    "backseating": r"let me (?:figure|work|discover|solve|find out|play (?:how|the way|my (?:own )?way))",
    "capitals": r"(?:go )?easy on the caps|turn (?:off )?(?:your )?caps",
}


def _compiled(*tables: dict[str, str]) -> list[tuple[list[str], re.Pattern[str]]]:
    return [
        (names.split(), re.compile(rf"(?:{said})(?!\w)")) for table in tables for names, said in table.items()
    ]


FORBIDDEN, WELCOME, DUTIES = _compiled(_FORBIDDEN, NOUNS), _compiled(_WELCOME), _compiled(_DUTIES)


def words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


# Words that change nothing, wherever they stand.
EMPTY = words(
    "please pls plz thanks thank ty you your a an the any all and or of in on to this that my our here chat "
    "channel stream community just also too etc absolutely strictly totally completely always ever at "
    "form forms sort type types whatsoever really very so is are be it its we have there theres "
    "remember try rule rules as well perfectly more than want like"
)
# Words for the saying of a thing, which stand round its name.
SAYING = EMPTY | words(
    "talk talking discuss discussing discussion discussions about post posting posts share sharing send "
    "sending use using usage give giving me us mention mentioning bring bringing up drop dropping type "
    "typing write writing content topics topic messages message comments language words gaming text debate "
    "debates conversation conversations do with others game kind kinds"
)
# Words that may also come before what is forbidden, where a part of it stands for the whole.
NARROWING = SAYING | words(
    "make making joke jokes joking start starting being engage engaging excessive excessively unnecessary "
    "unsolicited unwanted inappropriate overly much many anything things stuff other emote emotes emoji "
    "story plot fake real major cause causing spread spreading leak leaking such including includes "
    "included especially eg ie even remarks references promote promoting encourage encouraging ask asking "
    "say saying blatant random unauthorized unauthorised if from act acting get into create creating "
    "instigating stirring continually constantly repeatedly overtly intentionally deliberately"
)
