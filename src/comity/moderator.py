"""The one path from a text to its verdict."""

import json
import time
from collections.abc import Iterable
from hashlib import blake2b
from itertools import count, repeat
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from comity.lexicon import storage
from comity.lexicon.lexicon import Lexicon, Match
from comity.lexicon.overlay import Overlay, decided
from comity.lexicon.terms import State
from comity.model import folder as model_folder
from comity.model.arrays import Floats
from comity.model.devices import Device, on_device
from comity.model.explain import Question, ablate
from comity.model.model import Model
from comity.model.scorer import Effort, Scorer
from comity.reasons import reason_for, spans_for, with_findings
from comity.rules.norms import CHANNEL_NORMS, check_norm
from comity.rules.phrases import Phrases
from comity.rules.rules import PRESETS, Rules
from comity.text.fold import Folder
from comity.text.language import english_part, language_of_each
from comity.text.limits import checked
from comity.verdict import Cause, Verdict, Verdicts, rounded

if TYPE_CHECKING:
    from comity.chat.channel import Channel

# A text that breaks no rule is still explained when it is this toxic.
_WORTH_EXPLAINING = 0.25

Found = TypeVar("Found")


class Moderator:
    """Judges texts. One instance can serve many threads.

    :param rules: a preset's name or the path of a rules file.
    :param model: a model folder, or a loaded model. By default, the one that ships with Comity.
    :param effort: `fast` is the screen alone, `full` always runs the encoder, `auto` only where in doubt.
    :param lexicon: a JSON file from `comity lexicon export`. By default, the terms in `COMITY_HOME`.
    :param device: `cuda` runs the encoder on an NVIDIA GPU.
    """

    def __init__(
        self,
        rules: str | Path | Rules = "comments",
        model: str | Path | Model | None = None,
        effort: Effort = "auto",
        lexicon: str | Path | Lexicon | None = None,
        device: Device = "cpu",
    ) -> None:
        self.model = on_device(model if isinstance(model, Model) else model_folder.load(model), device)
        self.model_version = self.model.version
        self.score_names = self.model.names
        self.risk = self.model.risk or model_folder.load_risk()
        self.rules = rules if isinstance(rules, Rules) else self._read_rules(rules)
        defaults = self.model.thresholds(effort)
        self.thresholds = {
            name: rule.limit or defaults[name] for name, rule in self.rules.norms.items() if name in defaults
        }
        self._limits = np.array([self.thresholds.get(name, np.inf) for name in self.score_names])
        self._scorer = Scorer(self.model, effort, self.thresholds, self.rules.lean)
        self._changing = Lock()
        self._channels: dict[str, Channel] = {}
        if not isinstance(lexicon, Lexicon):
            lexicon = storage.load_export(Path(lexicon)) if lexicon else storage.load_user()
        self._use(lexicon)
        self._load()

    def _load(self, hurry: bool = False) -> None:
        if self._scorer.effort != "fast":
            for encoder in self.model.encoders:
                encoder.load(hurry)

    def _read_rules(self, rules: str | Path) -> Rules:
        if rules in PRESETS:
            return Rules.preset(str(rules), self.model.targets)
        from comity.rules.file import read_rules  # its validator is slow to load

        return read_rules(Path(rules), self.model)

    @property
    def fingerprint(self) -> str:
        """Changes whenever the model, the rules, the effort or the user's terms do."""
        terms = storage.dumps(self._current()[0].user)
        settings = self.model_version, repr(self.rules), self._scorer.effort, terms
        return blake2b(json.dumps(settings).encode(), digest_size=8).hexdigest()

    @property
    def folder(self) -> Folder:
        return self._terms[1]

    def channel(self, name: str) -> "Channel":
        """The live chat of this name, which judges messages in context. Each name has one."""
        from comity.chat.channel import Channel

        with self._changing:
            if name not in self._channels:
                # Its caller waits for each message. A server makes its own, and has other work for the cores.
                self._load(hurry=True)
                self._channels[name] = Channel(name, self)
            return self._channels[name]

    def check(self, text: str) -> Verdict:
        """Judge one text and explain the verdict."""
        return self.check_many([text], explain=True)[0]

    def check_many(self, texts: Iterable[str], explain: bool = False) -> list[Verdict]:
        """Verdicts in order. Without `explain`, a flagged text's spans are just the terms that it holds."""
        return list(self.verdicts(texts, explain))

    def verdicts(self, texts: Iterable[str], explain: bool = False) -> Verdicts:
        """What `check_many` gives, as columns. A text that is repeated is judged once."""
        texts = checked(texts)
        rows = _numbered(texts)
        judged = self._judge(list(rows), explain)
        return judged if len(rows) == len(texts) else judged.take(list(map(rows.__getitem__, texts)))

    def score(self, texts: Iterable[str]) -> dict[str, Floats]:
        """One array a score, with one value a text. This is the fastest way through many texts."""
        texts = checked(texts)
        overlay, folder, _ = self._current()
        if overlay.hides:
            scores = self._scorer.score(_visible(texts, overlay, folder))
        else:
            scores = self._scorer.score(texts, folder.fold_joined)
        return dict(zip(self.score_names, scores.T, strict=True))

    def add_term(self, term: str, norm: str | None = None) -> None:
        """Flag every text that holds a word or phrase, as harassment unless another norm is given."""
        self._decide(term, "active", norm)

    def allow_term(self, term: str) -> None:
        """Hide a word or phrase from the model, so that it causes no flag."""
        self._decide(term, "allowed")

    def block_term(self, term: str) -> None:
        """Keep a word or phrase out of the lexicon. The model still judges the texts that hold it."""
        self._decide(term, "blocked")

    def _decide(self, term: str, state: State, norm: str | None = None) -> None:
        with self._changing:
            self._use(self._user.plus(decided(self._user, [term], state, norm, self.folder)))

    def _use(self, user: Lexicon) -> None:
        for term in user.only("active"):
            check_norm(
                term.norm, (*self.score_names, *CHANNEL_NORMS), f", the norm of your term {term.term!r},"
            )
        self._user, phrases = user, Phrases(self.rules, time.time())
        terms = user.plus(phrases.terms)
        # One assignment, so that a call on another thread sees either the old terms or the new.
        self._terms = (
            Overlay(self.model.lexicon, terms),
            self.model.folder(terms.only("active", "allowed")),
            phrases,
        )

    def _current(self) -> tuple[Overlay, Folder, Phrases]:
        if time.time() >= self._terms[2].expires:
            with self._changing:
                self._use(self._user)
        return self._terms

    def _judge(self, texts: list[str], explain: bool) -> Verdicts:
        overlay, folder, phrases = self._current()
        folded = _visible(texts, overlay, folder)
        exact = self._scorer.score(folded)
        scores = rounded(exact)
        languages = language_of_each(texts, folded, folder.english)

        # Each of these holds only the few rows that need a closer look.
        broken = self._broken(exact, folded, languages, folder)
        own = _by_row(map(overlay.flagging.matches, folded)) if overlay.flagging else {}
        found = _by_row(map(phrases.search, texts, folded, repeat(folder))) if phrases.searches else {}
        high = (scores[:, 0] >= _WORTH_EXPLAINING).nonzero()[0].tolist() if explain else []
        toxic = {row for row in high if languages[row] == "en"}

        codes = _numbered(languages)
        outcomes = [Verdict([], {}, None, [], code) for code in codes]
        places, pending = list(map(codes.__getitem__, languages)), []
        for row in sorted({*broken, *own, *found, *toxic}):
            plain, terms, findings = folded[row], own.get(row, []), found.get(row, [])
            named = dict(zip(self.score_names, scores[row].tolist(), strict=True))
            by_model = sorted(broken.get(row, ()), key=named.__getitem__, reverse=True)
            causes = [Cause.of_score(name, named[name]) for name in by_model]
            causes += _term_causes(overlay.flagging.matches(plain, overlapping=True) if terms else [])
            causes += dict.fromkeys(cause for cause, _ in findings)
            violations = list(dict.fromkeys(cause.norm for cause in causes))
            mapped, matches = folder.fold(texts[row], plain), overlay.matches(plain, terms)
            reason = reason_for(mapped, terms or matches) if violations else None
            places[row] = len(outcomes)
            outcomes.append(Verdict(violations, {}, reason, [], languages[row], causes))
            asked = by_model[0] if by_model else self.score_names[0] if row in toxic else None
            ranges = [match[:2] for match in matches]
            question = Question(plain, asked, named[asked], ranges) if explain and asked else None
            pending.append((outcomes[-1], mapped, question, terms if question else matches, findings))

        answers = iter(ablate(self._scorer, [question for _, _, question, _, _ in pending if question]))
        for outcome, mapped, question, certain, findings in pending:
            weights = (next(answers) if question else {}) | {match[:2]: 1.0 for match in certain}
            spans = spans_for(mapped, weights)
            outcome.spans.extend(with_findings(spans, mapped.original, [place for _, place in findings]))
        return Verdicts(self.score_names, scores, outcomes, places)

    def _broken(
        self, scores: Floats, folded: list[str], languages: list[str], folder: Folder
    ) -> dict[int, list[str]]:
        """The norms whose threshold each text reaches. Of a foreign text, only the English in it counts."""
        over = scores >= self._limits
        if not over.any():
            return {}
        foreign = [row for row in np.flatnonzero(over.any(axis=1)).tolist() if languages[row] != "en"]
        if foreign:
            again = (
                self._scorer.score([english_part(folded[row], folder.english) for row in foreign])
                >= self._limits
            )
            # A score that the user trained has seen the user's languages.
            over[foreign] &= again | np.isin(self.score_names, self.model.targets)
        broken: dict[int, list[str]] = {}
        for row, column in np.argwhere(over).tolist():
            broken.setdefault(row, []).append(self.score_names[column])
        return broken


def _visible(texts: list[str], overlay: Overlay, folder: Folder) -> list[str]:
    folded = folder.fold_many(texts)
    return list(map(overlay.visible, folded)) if overlay.hides else folded


def _numbered(values: list[str]) -> dict[str, int]:
    return dict(zip(dict.fromkeys(values), count(), strict=False))


def _by_row(results: Iterable[list[Found]]) -> dict[int, list[Found]]:
    return {row: found for row, found in enumerate(results) if found}


def _term_causes(matches: list[Match]) -> list[Cause]:
    terms = dict.fromkeys(match.term for match in matches)
    return [Cause(term.norm, "term", term.term, f"the term {term.term}") for term in terms]
