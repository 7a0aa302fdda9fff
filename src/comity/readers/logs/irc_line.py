"""One line of Twitch IRC, from a log or from a live connection."""

import re
from typing import NamedTuple

from comity.errors import InputError
from comity.message import Message, Removal
from comity.readers.logs.reader import length_seconds, listed_roles, without_action

_LINE = re.compile(r"(?:@([^ ]*) +)?(?::([^ ]+) +)?([A-Z]+|\d{3})(?: +(.*))?", re.DOTALL)
_ESCAPE = re.compile(r"\\(.?)")
_ESCAPED = {":": ";", "s": " ", "r": "\r", "n": "\n"}
_EMOTE = re.compile(r":(\d{1,6})-(\d{1,6})")


class IrcLine(NamedTuple):
    """
    :param nick: who sent the line: a login, or the server's name.
    :param channel: in lower case and without its "#", or "" if the command names none.
    :param text: the last parameter.
    """

    tags: dict[str, str]
    nick: str
    command: str
    channel: str
    text: str

    @property
    def time(self) -> float | None:
        """When Twitch sent it, in Unix seconds."""
        sent = self.tags.get("tmi-sent-ts") or self.tags.get("rm-received-ts", "")
        return int(sent) / 1000 if sent.isdecimal() and len(sent) < 15 else None

    @property
    def foreign(self) -> bool:
        """Whether this is shared chat's copy of a message that was sent in another channel."""
        return self.tags.get("source-room-id", "") not in ("", self.tags.get("room-id"))


def parse_line(line: str) -> IrcLine:
    """Split a line into its parts, or raise `InputError`."""
    if not (found := _LINE.fullmatch(line.rstrip("\r\n "))):
        raise InputError("not a line of IRC")
    written, prefix, command, text = found.groups("")
    tags = {}
    for tag in written.split(";") if written else ():
        key, _, value = tag.partition("=")
        tags[key] = value
    if "\\" in written:
        tags.update({key: _unescaped(value) for key, value in tags.items() if "\\" in value})
    channel = ""
    if text.startswith("#"):
        channel, _, text = text[1:].partition(" ")
    return IrcLine(tags, prefix.partition("!")[0], command, channel.lower(), text.removeprefix(":"))


def to_event(line: IrcLine, time: float | None = None) -> Message | Removal | None:
    """What a line says happened in its channel, if anything. Raises `InputError` if it lacks a part.

    :param time: for a line that has none of its own.
    """
    tags, nick, command, channel, text = line
    time = line.time or time
    if command == "PRIVMSG" or (command == "USERNOTICE" and text):
        author = nick if command == "PRIVMSG" else tags.get("login")
        if not (author and channel and text):
            raise InputError(f"the {command} lacks its author, channel or text")
        return _message(author.lower(), without_action(text), time, line)
    if command == "CLEARCHAT" and (text or tags.get("target-user-id")):
        length = tags.get("ban-duration")
        return Removal(
            "timeout" if length else "ban",
            text.strip().lower() or None,
            time,
            author_id=tags.get("target-user-id") or None,
            seconds=length_seconds(length) if length else None,
            reason=tags.get("ban-reason") or None,
        )
    if command == "CLEARMSG":
        author, target = tags.get("login") or None, tags.get("target-msg-id") or None
        if not (author or target):
            raise InputError("the CLEARMSG names no message or author")
        return Removal("delete", author, time, message_id=target, text=without_action(text) or None)
    return None


def _message(author: str, text: str, time: float | None, line: IrcLine) -> Message:
    get = line.tags.get
    badges = get("badges", "")
    if line.foreign:
        badges += f",shared_chat,{get('source-badges', '')}"
    for role in ("mod", "vip", "subscriber"):
        if get(role) == "1":
            badges += "," + role
    first, places = get("first-msg"), get("emotes")
    return Message(
        author,
        text,
        time,
        get("id") or None,
        get("user-id") or None,
        listed_roles(badges),
        get("reply-parent-user-login") or None,
        first == "1" if first else None,
        _emotes(text, places) if places else (),
    )


def _emotes(text: str, places: str) -> tuple[str, ...]:
    """Each emote at its first place. Twitch's places sometimes miss, so only whole words count."""
    words = set(text.split())
    found = (text[int(start) : int(end) + 1] for start, end in _EMOTE.findall(places))
    return tuple(word for word in found if word in words)


def _unescaped(value: str) -> str:
    return _ESCAPE.sub(lambda found: _ESCAPED.get(found[1], found[1]), value)
