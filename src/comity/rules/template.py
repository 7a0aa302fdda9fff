"""Writing a rules file for people to edit, with notes and with examples to be uncommented."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from itertools import groupby
from typing import Any, NamedTuple

import tomli_w

from comity.lexicon.terms import spelling
from comity.rules.actions import spelled
from comity.rules.norms import EXEMPTIBLE, GROUPS, SIGNALS
from comity.rules.rules import Rule, Rules
from comity.rules.schema import FORMAT

_WIDTH = 100
_OPENING = """\
# Rules for Comity. Use them with: --rules FILE. After an edit, run: comity rules check FILE
#
# A line that starts with # does nothing. Those with no space after the # are examples:
# to use one, delete the # from each of its lines, its heading in square brackets too.
# A line belongs to the heading above it. Text goes in straight quotes, "like this".
"""
_NORMS = {
    "discrimination": "Racism, sexism, homophobia and other attacks on a kind of people.",
    "harassment": "Insults and bullying.",
    "threat": "Threatening, wishing or urging real harm.",
    "doxing": "Giving or asking for private details.",
    "nsfw": "Sexual talk, or sexualising a person.",
    "self_harm": "Talk of suicide or self-harm. Its author may need help, so keep this one for review.",
    "illegal": "Promoting drugs, piracy, cheats or other crime.",
    "spoiler": "Giving away a story's twist or ending.",
    "controversial": "Politics, religion and divisive drama.",
    "begging": "Asking for money, gifts, follows or status.",
    "repetition": "Spam: repeats, floods, walls of text and so on. The signals below measure it.",
    "advertising": "Promoting a channel, product or scam.",
    "backseating": "Telling the streamer how to play.",
    "other_streamers": "Naming another streamer. The list of streamers at the top also switches it on.",
    "language": "Writing in another language. The list of languages at the top also switches it on.",
    "incivility": "Whatever else moderators would be likely to remove.",
    "profanity": "Swearing, even in a friendly way.",
}
_TITLES = {"hib": "harassment, intimidation and bullying", "meta_rules": "rules of the stream"}
_SIGNALS = {
    "repeats": "One person sends the same message {} times.",
    "flood": "One person sends {} messages in a few seconds.",
    "walls": "A message has {} characters of repeated text, or is very long.",
    "capitals": "A message in capitals has {} of them.",
    "art": "A picture is made of {} characters.",
    "zalgo": "A message has {} piled-up accents.",
    "waves": "{} accounts send the same spam.",
    "copies": "A new account copies someone else's message.",
    "links": "A link is not on the list at the top.",
    "disguised_links": "A link is disguised, as in: example dot com.",
    "details": "A message has a phone number or a street, e-mail or IP address.",
}
_LISTS = {
    "links": ("The only sites that may be linked. Write [] for none.", ["twitch.tv", "example.com/shop"]),
    "languages": ("The only languages that may be used.", ["English", "Spanish"]),
    "streamers": ("Streamers who may not be named, besides the famous ones.", ["SomeRival"]),
    "emotes": ("Your own emotes, so that they are not read as words.", ["wavey", "GOATED"]),
    "knowledge": (
        "What a newcomer would not know about your chat.",
        ["Turnip is text that means you are an idiot.", "The streamer is playing this game blind."],
    ),
}
_PHRASES: list[tuple[str, str, dict[str, Any]]] = [
    ("Flag a word or phrase, in any disguise.", "terms", {"text": "wet turnip"}),
    (
        "The same as a spoiler, until a date.",
        "terms",
        {"text": "the butler", "norm": "spoiler", "until": date(2035, 3, 1)},
    ),
    ("Never flag a word or phrase.", "terms", {"text": "dumb ways to die", "allow": True}),
    ("Flag a regular expression.", "patterns", {"regex": "free (nitro|skins)", "norm": "advertising"}),
]


class Entry(NamedTuple):
    """One key of the file.

    :param table: such as `norms.spoiler`, `terms`, or nothing for the top of the file.
    :param notes: the comments above it.
    :param live: if not, it is written as a line to be uncommented.
    """

    table: str
    key: str
    value: Any
    notes: tuple[str, ...] = ()
    live: bool = True


def rules_file(preset: str, entries: Sequence[Entry] = (), notes: Iterable[str] = ()) -> str:
    """A preset written out in full, with some entries changed and some notes at its top."""
    rules = Rules.preset(preset)
    parts = [
        _OPENING,
        "".join(map(_note, notes)),
        _toml("format", FORMAT) + _toml("preset", preset),
        *_lists(rules, entries),
        *_norms(rules, entries),
        *_signals(rules, entries),
        *_phrases(entries),
        *_penalties(rules, entries),
    ]
    return "\n".join(filter(None, parts))


def _lists(rules: Rules, entries: Sequence[Entry]) -> Iterator[str]:
    # A preset's list of links goes off with its advertising.
    advertising = ("norms.advertising", "enabled", False) not in (entry[:3] for entry in entries)
    for key, (meaning, example) in _LISTS.items():
        default = Entry("", key, example, live=False)
        if key == "links" and rules.links:
            default = Entry("", key, list(rules.links), live=advertising)
        yield _note(meaning) + _table("", [default], [entry for entry in entries if entry.key == key])


def _norms(rules: Rules, entries: Sequence[Entry]) -> Iterator[str]:
    yield _section(
        "Norms",
        "Switch each on with enabled = true, or off with enabled = false. The examples under harassment work "
        "under every norm, and targets under threat too. Nobody is punished until you set an action.",
    )
    for group, names in (GROUPS | {"swearing": ("profanity",)}).items():
        yield f"# --- {_TITLES.get(group, group).replace('_', ' ').capitalize()} ---\n"
        for name in names:
            table, listed = f"norms.{name}", name in ("language", "other_streamers")
            # A live `enabled = false` would overrule the list that is meant to switch the norm on.
            switch = Entry(table, "enabled", listed or name in rules.norms, live=not listed)
            examples = _examples(table) if name == "harassment" else []
            yield _note(_NORMS[name] + " Now off." * listed) + _table(table, [switch, *examples], entries)


def _examples(table: str) -> list[Entry]:
    usual = Rule.of("spoiler").exempt
    examples = {
        "threshold": (0.8, "From what score it flags, up to 1. A higher one flags less."),
        "targets": (["broadcaster", "inside"], "Whom it protects: broadcaster, inside (chat), outside."),
        "exempt": (
            [*usual, "vip"],
            f"Who may break it: {', '.join(EXEMPTIBLE)} (who has chatted five times).",
        ),
        "action": ("timeout 10m", "What follows: review (the default), delete, warn, timeout, ban, penalty."),
        "offline_action": ("delete", "What follows while the stream is off."),
    }
    return [
        Entry(table, key, value, tuple(textwrap.wrap(note, _WIDTH - 2)), live=False)
        for key, (value, note) in examples.items()
    ]


def _signals(rules: Rules, entries: Sequence[Entry]) -> Iterator[str]:
    yield _section(
        "Signals",
        "These are counted, not judged. Each is on when its norm is, and takes its norm's exempt and action "
        "unless you give it its own. A signal's heading switches it on, and enabled = false under it off.",
    )
    for name, (norm, limit) in SIGNALS.items():
        table = f"signals.{name}"
        example = ("limit", 2 * limit) if limit else ("enabled", name not in rules.signals)
        note = _note(f"{_SIGNALS[name].format(limit)} Part of {norm}.")
        yield note + _table(table, [Entry(table, *example, live=False)], entries)


def _phrases(entries: Sequence[Entry]) -> Iterator[str]:
    yield _section("Words and patterns", "Repeat the heading for each. They take exempt and action too.")
    for notes, terms in groupby((e for e in entries if e.table == "terms"), key=lambda entry: entry.notes):
        tables = ("[[terms]]\n" + _toml("text", term.value) + _action(term, entries) for term in terms)
        yield "".join(map(_note, notes)) + "\n".join(tables)
    for note, table, keys in _PHRASES:
        yield _note(note) + _example(f"[[{table}]]\n" + "".join(_toml(*pair) for pair in keys.items()))


def _action(term: Entry, entries: Sequence[Entry]) -> str:
    return "".join(_entry(entry) for entry in entries if entry.table == f"terms.{spelling(term.value)}")


def _penalties(rules: Rules, entries: Sequence[Entry]) -> Iterator[str]:
    yield _section(
        "Penalties",
        'Where a rule has action = "penalty", each offence takes its author a step further. By default the '
        f"steps are {', '.join(map(str, rules.steps))}, and an offence lapses after {spelled(rules.lapse)}.",
    )
    examples = {"steps": [*map(str, rules.steps), "ban"], "lapse": spelled(7 * rules.lapse)}
    yield _table("penalties", [Entry("penalties", *pair, live=False) for pair in examples.items()], entries)


def _table(name: str, defaults: Iterable[Entry], entries: Iterable[Entry]) -> str:
    chosen = {entry.key: entry for entry in (*defaults, *entries) if entry.table == name}.values()
    header = f"[{name}]\n" * bool(name)
    return (header if any(entry.live for entry in chosen) else _example(header)) + "".join(
        map(_entry, chosen)
    )


def _entry(entry: Entry) -> str:
    line = _toml(entry.key, entry.value)
    return "".join(map(_note, entry.notes)) + (line if entry.live else _example(line))


def _toml(key: str, value: Any) -> str:
    """A list stays on one line if it fits. Tabs indent it, since a space after a # marks a note."""
    written = tomli_w.dumps({key: value})
    short = written.replace("[\n    ", "[").replace(",\n]", "]").replace(",\n    ", ", ")
    return short if len(short) <= _WIDTH else written.replace("\n    ", "\n\t")


def _example(lines: str) -> str:
    return textwrap.indent(lines, "#")


def _note(text: str) -> str:
    """No text can end a comment or act on a terminal."""
    return f"# {''.join(character if character.isprintable() else ' ' for character in text)}\n"


def _section(title: str, explanation: str) -> str:
    return "\n" + "".join(map(_note, [f"===== {title} =====", *textwrap.wrap(explanation, _WIDTH - 2)]))
