"""Finding private details: phone numbers, street addresses, and e-mail and IP addresses."""

import re
from collections.abc import Iterator
from ipaddress import IPv4Address, IPv4Network
from itertools import pairwise
from typing import NamedTuple

from comity.text.links import legible, links_and_mail, origins
from comity.text.words import Range, without


class Detail(NamedTuple):
    """A stretch of a text. `kind` is "phone", "address", "email" or "ip"."""

    start: int
    end: int
    kind: str


def _any(words: str) -> str:
    return f"(?:{'|'.join(words.split())})"


_DIGITS = {
    "zero": "0", "oh": "0", "one": "1", "two": "2", "three": "3", "four": "4", "five": "5", "six": "6",
    "seven": "7", "eight": "8", "nine": "9",
}  # fmt: skip
_DIGIT_WORD = "|".join(_DIGITS)
_MAYBE = re.compile(r"[0-9](?<![a-z<].)(?:[0-9]{2}|[0-9]?[a-d]?(?:\W|$))")
_MAYBE_SPELLED = re.compile(rf"[ -](?:{_DIGIT_WORD})[ ,.-]+(?:{_DIGIT_WORD})")

_GROUP = re.compile(rf"[0-9]+|(?:(?:double|triple) )?(?:{_DIGIT_WORD})")
_NUMBER = re.compile(
    rf"(?<![\w$€£#=])(?<![0-9][.,:/-])(?:\+ ?)?\(?(?:{_GROUP.pattern})"
    rf"(?:(?:[ ()./_*-]{{1,3}}|(?<=[a-z]), |)(?:{_GROUP.pattern})(?![a-z])){{0,20}}+(?![\w%€$]|[,:][0-9])"
)
_AMERICAN = re.compile(
    r"(?<![\w$€£#=+])(?<![0-9][.,:/-])(?:\+?1[ .-]?)?(?:\([2-9][0-9]{2}\) ?|[2-9][0-9]{2}[.-])"
    r"[0-9]{3}[ .-][0-9]{4}(?![\w%]|[.,:-][0-9])"
)
# These match a number with one space between its groups of digits.
_PHONE = re.compile(
    r"\+(?:1 ?[2-9](?: ?\d){9}|[2-9](?: ?\d){10,13}|[2-9]\d{1,2}(?: \d{1,4}){2,5})"
    r"|00[1-9]\d{0,2}(?: \d{1,8}){2,5}|(?:1 )?[2-9]\d\d [2-9]\d\d \d{4}|0[1-9](?: \d\d){4}|07\d{9}"
    r"|0[1-9]\d{0,3}(?: \d{3,8}){1,2}(?: \d{2,3})?|8 9\d\d \d{3} \d\d \d\d|[1-9]{2} 9\d{4} \d{4}"
)
_SPELLED_PHONE = re.compile(r"1?[2-9]\d{9}|0[1-9]\d{8,9}")
_YEAR = r"(?:19|20)\d\d"
# Friend codes and dates.
_NO_PHONE = re.compile(rf"\d{{4}} \d{{4}} \d{{4}}|(?:\d\d? \d\d? {_YEAR}|{_YEAR} (?:\d\d?|{_YEAR}))\b.*")
# Toll-free and public lines, which include the crisis lines, and numbers from songs and jokes.
_PUBLIC_PHONE = re.compile(
    r"1?8(?:00|33|44|55|66|77|88)\d{7}|(?:440?|490?|330?|0)(?:80[08]|300|345)\d{6,7}|1[38]00\d{6}|0118999\d*"
    r"|\d{0,4}8675309|1?(?:2813308004|6789998212|6054756968|2484345508|2024561111|2024561414|2022243121)"
    r"|0?1234567\d*|2147483647|4294967295"
)
_PHONE_CUE = re.compile(
    r"\b(?:(?:tele)?phone|tel|cell|mobile|whatsapp|call|text|dial|(?:my|his|her|their|'s) (?:number|#))"
    r"(?:\W{1,3}(?:me|him|her|them|is|at|on|number|no|now)\b){0,3}\W{0,3}$"
)
_CODE_CUE = re.compile(
    r"\b(?:code|id|fc|match|order|seed|score|isbn|tracking|version|ver|v|patch|build|update|driver|firmware|"
    r"section|rule)\b(?: is| number)?\W{0,3}$"
)

_IP = re.compile(r"(?<![\w.])[0-9]{1,3}(?:(?:\.|\[\.\]| dot )[0-9]{1,3}){3}(?!\w|\.[0-9])")
_IP_CUE = re.compile(r"\b(?:ip|ddos)\b")
_NOT_PUBLIC = [*map(IPv4Network, (
    "0.0.0.0/8", "10.0.0.0/8", "100.64.0.0/10", "127.0.0.0/8", "169.254.0.0/16", "172.16.0.0/12",
    "192.168.0.0/16", "224.0.0.0/3",
))]  # fmt: skip

_SURE_STREET = _any("street st avenue ave boulevard blvd road rd terrace crescent parkway pkwy ln")
_OTHER_STREET = _any("lane drive dr way place pl court ct close circle gardens grove square trail mews")
_NO_STREET_NAME = _any(
    "an? the this that my your his her our their of in on at to for from with by and or but is was are were "
    "be i you he she it we they not no so if as per more less other same different down up off across "
    "sec(?:ond)?s min(?:ute)?s? h(?:ou)?rs? days? weeks? months? years? times? miles? km m ft foot feet "
    "yards? blocks? way lanes? wheel point percent million billion people [gmt]b hard am pm wall supreme"
)
_STREET = re.compile(
    r"(?<![\w$€£#.,:/'+-])(?P<number>[1-9][0-9]{0,4})[a-d]?,? (?P<side>(?:[ns][ew]?|[ew])\.? )?"
    rf"(?P<name>(?:(?!{_NO_STREET_NAME} )(?:[^\W\d_][\w'-]{{1,20}}|[0-9]{{1,3}}(?:st|nd|rd|th)) ){{1,3}}?)"
    rf"(?P<type>(?P<sure>{_SURE_STREET})|{_OTHER_STREET})(?![\w'-]| fighter| {_SURE_STREET}\b)",
    re.I,
)
_USUAL_NAME = re.compile(
    _any(
        r"main oak\w* maple\w* elm\w* pine\w* cedar birch\w* willow walnut chestnut cherry acacia park "
        r"lake\w* hill\w* river\w* church mill station victoria washington sunset meadow\w* \w{3,}wood"
    )
    + " "
)
_NAME = r"[^\W\d_][\w'-]{0,24}+"
_HOUSE = r"[1-9][0-9]{0,3}[a-d]?(?![\w%]|[.,:][0-9])"
_EUROPEAN_STREET = re.compile(
    rf"(?<![\w-])(?:(?:[^\W\d_]|-){{3,24}}(?:stra(?:ss|ß)e|gasse|straat|gracht|gatan|vägen|veien"
    rf"|str\.|(?P<weak>weg|platz|allee|laan|plein|gade|vej|katu)) {_HOUSE}"
    rf"|{_NAME} (?:stra(?:ss|ß)e|str\.) {_HOUSE}"
    rf"|[1-9][0-9]{{0,2}}(?: bis)?,? (?:rue|impasse|allée|chemin|quai|(?:avenue|boulevard)(?= d[eu]s? ))"
    rf" (?:(?:de|du|des|la) ){{0,2}}{_NAME}"
    rf"|(?:calle|avenida|rua|viale|piazza|ulica|ul\.|улица|ул\.|(?P<english>via|plaza|corso))"
    rf"(?: {_NAME}){{1,4}},? (?:n[º°o]\.? ?|д\. ?)?{_HOUSE})"
)
_ADDRESS_CUE = re.compile(
    r"\b(?:(?:lives?|living|stays?|wohnt|habite|vive|abita)(?: (?:at|on|in|en|der|au))*|"
    r"add?ress?e?(?: is)?|addy(?: is)?|(?:house|home) (?:is|at|is at)|(?:swat|pizzas?) (?:to|at))\W{0,3}$"
)
# A flat, a postcode, or a town and its postcode.
_AFTER_STREET = re.compile(
    r"\.?,? (?:(?:apt|apartment|unit|suite|flat)\.? ?#?[0-9]|(?:[a-z]{2,15},? ){0,3}"
    r"(?:(?:[a-z]{2},? )[0-9]{5}\b|[a-z]{1,2}[0-9][a-z0-9]? ?[0-9][a-z]{2}\b)|[0-9]{4,5} [^\W\d]{2})"
)
_END_OF_CLAUSE = re.compile(r"[.,!?;\n)]| ?$| in ")
_FAMOUS_ADDRESS = re.compile(
    _any(
        "1600.pennsylvania 1[01].downing 221b?.baker 742.evergreen 123.fake 123.sesame 42.wallaby 4.privet "
        "24.sussex 2[12].jump 10.cloverfield 124.conch 308.negra 31.spooner 12.grimmauld 1313.mockingbird "
        "1428.elm 1060.w(?:est|.?).addison 420.69 69.420"
    )
)


def private_details(text: str) -> list[Detail]:
    """The details in a text that could lead to a person, in order."""
    seen = legible(text)
    lower = seen.replace("İ", "I").lower()  # the one letter that grows in lower case
    numbers = _MAYBE.search(lower) or (len(lower) > 25 and _MAYBE_SPELLED.search(lower))
    if not (numbers or "@" in lower or "at" in lower):
        return []
    hosts = links_and_mail(seen)
    found = [Detail(link.start, link.end, "email") for link, is_mail in hosts if is_mail]
    if numbers:
        lower = without(lower, [(link.start, link.end) for link, _ in hosts], "\0")
        kinds = {"ip": _ips(lower), "phone": _phones(lower), "address": _addresses(lower, seen)}
        found += [Detail(start, end, kind) for kind, ranges in kinds.items() for start, end in ranges]
    if not found:
        return []
    places, details, reached = origins(text, seen), [], 0
    for start, end, kind in sorted(found, key=lambda detail: detail.start):
        if start >= reached:
            details.append(Detail(places[start], places[end - 1] + 1, kind))
            reached = end
    return details


def _before(match: re.Match[str]) -> str:
    return match.string[max(0, match.start() - 40) : match.start()]


def _ips(text: str) -> Iterator[Range]:
    for match in _IP.finditer(text):
        parts = [int(part) for part in re.findall("[0-9]+", match[0])]
        if not 9 < max(parts) < 256 or len(set(parts)) == 1 or _CODE_CUE.search(_before(match)):
            continue
        like_version = sum(part > 20 for part in parts) < 2 or parts[0] < 10 or "000" in match[0]
        public = not any(IPv4Address(bytes(parts)) in network for network in _NOT_PUBLIC)
        if public and (not like_version or _IP_CUE.search(_before(match))):
            yield match.span()


def _phones(text: str) -> Iterator[Range]:
    for pattern in (_NUMBER, _AMERICAN):
        for match in pattern.finditer(text):
            if len(match[0]) >= 7 and _is_phone(match):
                yield match.span()


def _is_phone(match: re.Match[str]) -> bool:
    groups = [_as_digits(group) for group in _GROUP.findall(match[0])]
    digits, spaced = "".join(groups), " ".join(groups)
    if not 7 <= len(digits) <= 15 or _PUBLIC_PHONE.fullmatch(digits) or _NO_PHONE.fullmatch(spaced):
        return False
    if _patterned(digits, groups) or _CODE_CUE.search(_before(match)):
        return False
    if match.re is _AMERICAN or _PHONE_CUE.search(_before(match)):
        return True
    if len(digits) < 10 or "(" in match[0][6:] or (len(groups) == 2 and "." in match[0]):
        return False
    spelled = len(groups) == len(digits) or (len(groups) > 4 and match[0].islower())
    if spelled and _SPELLED_PHONE.fullmatch(digits):
        return True
    return bool(_PHONE.fullmatch("+" * ("+" in match[0]) + spaced))


def _as_digits(group: str) -> str:
    times, _, word = group.rpartition(" ")
    return _DIGITS.get(word, word) * {"": 1, "double": 2, "triple": 3}[times]


def _patterned(digits: str, groups: list[str]) -> bool:
    """Whether a number is round, repeats itself or counts up or down."""
    steps = {(int(second) - int(first)) % 10 for first, second in pairwise(digits[:9])}
    round_groups = len(groups) > 1 and all(group.endswith("00") for group in groups)
    return len(set(digits)) < 3 or len(steps) == 1 or digits.endswith("00000") or round_groups


def _addresses(text: str, cased: str) -> Iterator[Range]:
    for match in _STREET.finditer(text):
        if not _FAMOUS_ADDRESS.match(match[0]) and _street_evidence(match, cased) >= 3:
            yield match.span()
    for match in _EUROPEAN_STREET.finditer(text):
        ends = match["weak"] and _END_OF_CLAUSE.match(text, match.end())
        if not (match["weak"] or match["english"]) or ends or _placed(match):
            yield match.span()


def _placed(match: re.Match[str]) -> bool:
    """Whether words such as "lives at" come before a street, or a flat or postcode after it."""
    return bool(_ADDRESS_CUE.search(_before(match)) or _AFTER_STREET.match(match.string, match.end()))


def _street_evidence(match: re.Match[str], cased: str) -> int:
    """A point for each thing that sets "12 Oak Road" apart from "2 new road signs"."""
    number, words = int(match["number"]), cased[match.start("name") : match.end()].split()
    return (
        3 * _placed(match)
        + bool(match["sure"]) * (1 + (number > 100))
        + bool(match["side"])
        + bool(_USUAL_NAME.match(match["name"]))
        + bool(_END_OF_CLAUSE.match(match.string, match.end()))
        + all(word.istitle() or word[0].isdigit() for word in words)
        + (number > 10 and number % 50 != 0)
        - 3 * (1900 < number < 2040)
    )
