"""TwitchDownloader's JSON, and the comments of Twitch's older video API that it is modelled on."""

import re
from collections.abc import Sequence

from comity.errors import InputError
from comity.message import Message
from comity.readers.logs.exports import ExportReader, Fields, list_at, number_at, text_at, texts_in, value_at
from comity.readers.logs.reader import Event, channel_name, roles, without_action

# Twitch's own words come first in the body of a subscription, and the subscriber's may follow.
_SUBSCRIBED = re.compile(
    r"(\w+) subscribed (?:at Tier \d|with (?:Twitch )?Prime(?: Gaming)?)\."
    r"(?: They've subscribed for \d+ months?(?:, currently on a \d+ month streak)?!)? ?"
)


class TwitchDownloader(ExportReader):
    format = "TwitchDownloader"

    @staticmethod
    def recognises(record: Fields, about: Fields) -> bool:
        if "commenter" in record and isinstance(record.get("message"), dict):
            return True
        return all(isinstance(about.get(key), dict) for key in ("streamer", "video"))

    def describe(self, about: Fields) -> None:
        places = (
            ("streamer", "login"),
            ("streamer", "name"),
            ("video", "user_login"),
            ("video", "user_name"),
        )
        self.channel = channel_name(
            next(filter(None, (text_at(about, *keys) for keys in places)), self.channel)
        )
        self.category = text_at(about, "video", "game")

    def read_fields(self, record: Fields) -> Sequence[Event]:
        message, commenter = record.get("message"), record.get("commenter")
        fragments = list_at(message, "fragments")
        text = text_at(message, "body") or "".join(text_at(part, "text") or "" for part in fragments)
        author = (text_at(commenter, "name") or text_at(commenter, "display_name") or "").lower()
        if not (author and text):
            raise InputError("the comment has no commenter or no text")
        if (notice := _SUBSCRIBED.match(text)) and notice[1].lower() == author:
            text = text[notice.end() :]
        # A comment that was added to the video later has the day of writing as its created_at.
        time = self.clock.said(self.clock.either(None, number_at(record, "content_offset_seconds")))
        said = Message(
            author,
            without_action(text),
            time,
            id=text_at(record, "_id"),
            author_id=text_at(commenter, "_id"),
            roles=roles(texts_in(list_at(message, "user_badges"), "_id")),
            emotes=texts_in([part for part in fragments if value_at(part, "emoticon")], "text"),
        )
        return (said,) if text else ()
