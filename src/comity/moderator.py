"""The one path from a text to its verdict."""

import json
from collections.abc import Iterable
from hashlib import blake2b
from pathlib import Path
from threading import Lock

import numpy as np

from comity.lexicon import storage
from comity.lexicon.lexicon import Lexicon
from comity.lexicon.overlay import Overlay, decided
from comity.lexicon.terms import State
from comity.model import folder as model_folder
from comity.model.arrays import Floats
from comity.model.explain import Question, ablate
from comity.model.scorer import Effort, Scorer
from comity.reasons import reason_for, spans_for
from comity.rules.norms import check_norm
from comity.rules.rules import thresholds
from comity.text.fold import Folder
from comity.text.language import english_part, language
from comity.text.limits import checked
from comity.verdict import Verdict

# A text that breaks no rule is still explained when it is this toxic.
_WORTH_EXPLAINING = 0.25


class Moderator:
    """Judges texts. One instance can serve many threads.

    :param rules: a preset's name or the path of a rules file.
    :param model: a model folder. By default, the model that ships with Comity.
    :param effort: `fast` is the screen alone, `full` always runs the encoder, `auto` lets the screen decide.
    :param lexicon: a JSON file from `comity lexicon export`. By default, the terms in `COMITY_HOME`.
    """

    def __init__(
        self,
        rules: str | Path = "comments",
        model: str | Path | None = None,
        effort: Effort = "auto",
        lexicon: str | Path | None = None,
    ) -> None:
        self._model = model_folder.load(model)
        self.model_version = self._model.version
        self.score_names = self._model.names
        self.thresholds = thresholds(rules, self._model.thresholds(effort), self._model.targets)
        self._limits = np.array([self.thresholds.get(name, np.inf) for name in self.score_names])
        self._scorer = Scorer(self._model, effort, self.thresholds)
        self._changing = Lock()
        self._use(storage.load(Path(lexicon)) if lexicon else storage.load_user())
        if effort != "fast":
            for part in self._model.parts:
                part.encoder.load()

    @property
    def fingerprint(self) -> str:
        """Changes whenever the model, the rules, the effort or the user's terms do."""
        settings = (
            self.model_version,
            self.thresholds,
            self._scorer.effort,
            storage.dumps(self._terms[0].user),
        )
        return blake2b(json.dumps(settings).encode(), digest_size=8).hexdigest()

    def check(self, text: str) -> Verdict:
        """Judge one text and explain the verdict."""
        return self.check_many([text], explain=True)[0]

    def check_many(self, texts: Iterable[str], explain: bool = False) -> list[Verdict]:
        """Verdicts in order. Without `explain`, a flagged text's spans are just the terms that it holds."""
        texts = checked(texts)
        overlay, folder = self._terms
        folded = [overlay.visible(text) for text in folder.fold_many(texts)]
        scores = self._scorer.score(folded)
        languages = [language(text, plain, folder.english) for text, plain in zip(texts, folded, strict=True)]
        broken = self._broken(scores, folded, languages, folder)
        rows = scores.astype(float).round(4).tolist()

        verdicts, pending = [], []
        for index, (text, plain, row) in enumerate(zip(texts, folded, rows, strict=True)):
            named = dict(zip(self.score_names, row, strict=True))
            own = overlay.flagging.matches(plain) if overlay.flagging else []
            toxic = explain and row[0] >= _WORTH_EXPLAINING and languages[index] == "en"
            if index not in broken and not own and not toxic:
                verdicts.append(Verdict([], named, None, [], languages[index]))
                continue
            by_model = sorted(broken.get(index, ()), key=named.__getitem__, reverse=True)
            violations = list(dict.fromkeys(by_model + [match.term.norm for match in own]))
            mapped, matches = folder.fold(text), overlay.matches(plain, own)
            reason = reason_for(mapped, own or matches) if violations else None
            verdicts.append(Verdict(violations, named, reason, [], languages[index]))
            asked = by_model[0] if by_model else self.score_names[0] if toxic else None
            question = Question(plain, asked, [match[:2] for match in matches]) if explain and asked else None
            pending.append((verdicts[-1], mapped, question, own if question else matches))

        answers = iter(ablate(self._scorer, [question for _, _, question, _ in pending if question]))
        for verdict, mapped, question, certain in pending:
            weights = (next(answers) if question else {}) | {match[:2]: 1.0 for match in certain}
            verdict.spans.extend(spans_for(mapped, weights))
        return verdicts

    def score(self, texts: Iterable[str]) -> dict[str, Floats]:
        """One array a score, with one value a text. This is the fastest way through many texts."""
        texts = checked(texts)
        overlay, folder = self._terms
        if overlay.hides:
            scores = self._scorer.score([overlay.visible(text) for text in folder.fold_many(texts)])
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
            overlay, folder = self._terms
            self._use(overlay.user.plus(decided(overlay.user, [term], state, norm, folder)))

    def _use(self, user: Lexicon) -> None:
        for term in user.only("active"):
            check_norm(term.norm, self.score_names, f", the norm of your term {term.term!r},")
        # One assignment, so that a call on another thread sees either the old terms or the new.
        self._terms = Overlay(self._model.lexicon, user), self._model.folder(user.only("active", "allowed"))

    def _broken(
        self, scores: Floats, folded: list[str], languages: list[str], folder: Folder
    ) -> dict[int, list[str]]:
        """The norms whose threshold each text reaches. Of a foreign text, only the English in it counts."""
        over = scores >= self._limits
        foreign = [row for row in np.flatnonzero(over.any(axis=1)).tolist() if languages[row] != "en"]
        if foreign:
            again = (
                self._scorer.score([english_part(folded[row], folder.english) for row in foreign])
                >= self._limits
            )
            # A score that the user trained has seen the user's languages.
            over[foreign] &= again | np.isin(self.score_names, self._model.targets)
        broken: dict[int, list[str]] = {}
        for row, column in np.argwhere(over).tolist():
            broken.setdefault(row, []).append(self.score_names[column])
        return broken
