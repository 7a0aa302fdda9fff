"""What a rules file may hold."""

import math
import re
from datetime import date, datetime, time
from typing import Annotated, Any, get_args

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, PlainValidator, ValidationInfo

from comity.errors import InputError
from comity.lexicon.terms import Term
from comity.rules.actions import Action, duration
from comity.rules.norms import CHANNEL_NORMS, EXEMPTIBLE, SIGNALS, Target
from comity.rules.patterns import Pattern
from comity.rules.rules import PRESETS
from comity.rules.suggestions import did_you_mean
from comity.rules.topics import LANGUAGE_CODES
from comity.text.language import LANGUAGES

FORMAT = 1
LATER_FORMAT = f"The file has a later format than this Comity reads, which is {FORMAT}. Upgrade Comity."
MOST_PATTERNS, _HIGHEST_LIMIT = 200, 1_000_000
_LONG_AGO = 86_400.0
_LINK = re.compile(r"(?:https?://)?(?:www\.|\*\.)?((?:[\w-]+\.)+\w[\w-]+(?:/\S*?)?)/?")


def _one_of(choices: Any) -> AfterValidator:
    def check(value: str) -> str:
        if value not in choices:
            raise InputError(f"{value!r} is not one of {', '.join(choices)}.{did_you_mean(value, choices)}")
        return value

    return AfterValidator(check)


def _from_text(read: Any) -> PlainValidator:
    def check(value: object) -> Any:
        if not isinstance(value, str):
            raise InputError("This is the wrong kind of value. It must be text in quotes.")
        return read(value)

    return PlainValidator(check)


def _norm(name: str, info: ValidationInfo) -> str:
    names = [*(info.context or ()), *CHANNEL_NORMS]
    if name not in names:
        hint = f" Did you mean [signals.{name}]?" if name in SIGNALS else did_you_mean(name, names)
        raise InputError(f"{name!r} is no norm or score of this model.{hint} It has {', '.join(names)}.")
    return name


def _language(written: str) -> str:
    """A code or a name, in any case. The region of `pt-BR` makes no difference."""
    name = written.strip().lower()
    code = LANGUAGE_CODES.get(name) or re.split("[-_]", name)[0]
    if code not in LANGUAGES:
        raise InputError(
            f"{written!r} is no language that Comity can tell.{did_you_mean(name, LANGUAGE_CODES)} "
            f"Give a name such as English, or one of the codes {', '.join(sorted(LANGUAGES))}."
        )
    return code


def _threshold(value: float) -> float:
    if not 0 < value <= 1:
        raise InputError(f"The threshold is {value}. It must be over 0 and at most 1.")
    return value


def _limit(value: int) -> int:
    if not 2 <= value <= _HIGHEST_LIMIT:
        raise InputError(f"A limit must be from 2 to {_HIGHEST_LIMIT:,}.")
    return value


def _moment(value: object) -> float:
    """A date lasts to its end. Without an offset, a time is local."""
    if not isinstance(value, date):
        raise InputError("This is no date. Write it without quotes, as 2027-03-01 or 2027-03-01T18:00:00Z.")
    if not 1970 < value.year < 3000:  # not every system has a local time for other years
        return math.inf if value.year > 1970 else _LONG_AGO
    return (value if isinstance(value, datetime) else datetime.combine(value, time.max)).timestamp()


def _link(written: str) -> str:
    if not (found := _LINK.fullmatch(written.strip().lower())):
        raise InputError(f"{written!r} is no link. Write a host, with a path if you like: example.com/shop.")
    return found[1]


def _step(action: Action) -> Action:
    if action.kind == "penalty":
        raise InputError("A step of the penalties cannot itself be a penalty.")
    return action


def _filled(values: list[Any]) -> list[Any]:
    if not values:
        raise InputError("The list cannot be empty.")
    return values


def _few(patterns: object) -> object:
    if isinstance(patterns, list) and len(patterns) > MOST_PATTERNS:
        raise InputError(f"There may be {MOST_PATTERNS} patterns. Terms have no limit.")
    return patterns


def _format(number: int) -> int:
    if number != FORMAT:
        raise InputError(LATER_FORMAT if number > FORMAT else f"The format must be {FORMAT}.")
    return number


def _term(written: str) -> str:
    Term(written)
    return written


_Norm = Annotated[str, AfterValidator(_norm)]
_Action = Annotated[Action, _from_text(Action.parse)]
_Moment = Annotated[float, PlainValidator(_moment)]


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, arbitrary_types_allowed=True)


class Consequences(Table):
    exempt: list[Annotated[str, _one_of(EXEMPTIBLE)]] | None = None
    action: _Action | None = None
    offline_action: _Action | None = None


class NormTable(Consequences):
    enabled: bool = True
    threshold: Annotated[float, AfterValidator(_threshold)] | None = None
    targets: Annotated[list[Annotated[str, _one_of(get_args(Target))]], AfterValidator(_filled)] | None = None


class SignalTable(Consequences):
    enabled: bool = True
    limit: Annotated[int, AfterValidator(_limit)] | None = None


class PhraseTable(Consequences):
    norm: _Norm = "incivility"
    until: _Moment | None = None


class TermTable(PhraseTable):
    text: Annotated[str, AfterValidator(_term)]
    allow: bool = False


class PatternTable(PhraseTable):
    regex: Annotated[Pattern, _from_text(Pattern)]


class PenaltiesTable(Table):
    steps: Annotated[list[Annotated[_Action, AfterValidator(_step)]], AfterValidator(_filled)] | None = None
    lapse: Annotated[int, _from_text(duration)] | None = None


class RulesFile(Table):
    format: Annotated[int, AfterValidator(_format)] = FORMAT
    preset: Annotated[str, _one_of(PRESETS)] = "comments"
    links: list[Annotated[str, AfterValidator(_link)]] | None = None
    languages: Annotated[list[Annotated[str, AfterValidator(_language)]], AfterValidator(_filled)] | None = (
        None
    )
    streamers: list[Annotated[str, AfterValidator(_term)]] | None = None
    emotes: list[str] = []
    knowledge: list[str] = []
    norms: dict[_Norm, NormTable] = {}
    signals: dict[Annotated[str, _one_of(SIGNALS)], SignalTable] = {}
    terms: list[TermTable] = []
    patterns: Annotated[list[PatternTable], BeforeValidator(_few)] = []
    penalties: PenaltiesTable = PenaltiesTable()


TABLES: dict[str, type[Table]] = {
    "norms": NormTable,
    "signals": SignalTable,
    "terms": TermTable,
    "patterns": PatternTable,
    "penalties": PenaltiesTable,
}
