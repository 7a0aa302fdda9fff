"""Making a candidate from a community's lessons, and trying it against the model in use."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from comity.model.arrays import Floats, logit
from comity.model.model import Model
from comity.model.scorer import Effort, Scorer
from comity.moderator import Moderator
from comity.review.learning.correction import CorrectedScorer, Correction
from comity.review.learning.fit import Problem
from comity.review.learning.general import anchors, general_set
from comity.review.learning.lessons import Lesson
from comity.rules.norms import ABUSE, SCORES
from comity.text.digest import digest, digests
from comity.training.backbones.refit import encode_all, encoder_and_head, worst_windows
from comity.training.calibration import LOWEST_THRESHOLD
from comity.training.logistic import log_loss
from comity.training.metrics import auc

# Moderators rightly approve a cry for help, which must not teach the model to miss the next.
_NEVER_LEARNED = ("self_harm", "severe_toxicity")
# A score is refitted once the base model's errors in it add up to this much.
_LEAST_ERROR = 3
_GENERAL_HOLD, _CHAT_HOLD = 1.0, 0.25
_STRENGTHS = (1, 0.85, 0.7, 0.5, 0.25)
_MOVES, _FALSE_FLAG_COST, _COST_OF_A_MOVE = np.arange(-10, 11) / 100, 2, 30
_LEAST_GAIN = 0.01
# What counts as no worse: any refit moves a few lines that lie close together.
TOLERANCE = 0.01


class Outcome(NamedTuple):
    """:param correction: `None` if the candidate failed."""

    correction: Correction | None
    reason: str
    figures: dict[str, Any]


class _Rows:
    """Distinct folded texts, with a label and a weight for each score. A repeated text counts for more."""

    def __init__(self, lessons: Sequence[Lesson], moderator: Moderator, learned: Sequence[str]) -> None:
        texts, names = [lesson.text for lesson in lessons], moderator.score_names
        _, firsts, places = np.unique(digests(texts), return_index=True, return_inverse=True)
        self.texts = moderator.folder.fold_many([texts[at] for at in firsts])
        sums, counts = np.zeros((2, len(firsts), len(names)))
        for place, lesson in zip(places, lessons, strict=True):
            for name in lesson.labels.keys() & learned:
                sums[place, names.index(name)] += lesson.labels[name]
                counts[place, names.index(name)] += 1
        self.labels, self.weights = sums / counts.clip(1), np.sqrt(counts)


class Trial:
    """:param moderator: the community's, for its folding and its rules.
    :param chat: ordinary messages of the community, which nobody objected to.
    """

    def __init__(
        self,
        base: Model,
        effort: Effort,
        moderator: Moderator,
        lessons: Sequence[Lesson],
        chat: Sequence[str],
    ) -> None:
        self._base, self._effort, self._moderator = base, effort, moderator
        first = base.parts[0].encoder
        self._learned = [n for n in SCORES if n not in _NEVER_LEARNED and base.part_for(n).encoder is first]
        self._train = _Rows([one for one in lessons if not one.held_back], moderator, self._learned)
        self._held = _Rows([one for one in lessons if one.held_back], moderator, self._learned)
        self._counts = {"decisions": len(lessons), "held_back": sum(one.held_back for one in lessons)}
        decided, fold = {digest(one.text) for one in lessons}, moderator.folder.fold_many
        ordinary = fold([text for text in dict.fromkeys(chat) if digest(text) not in decided])
        self._chat_anchors, self._chat = ordinary[::2], ordinary[1::2]
        self._anchors, self._general = fold(anchors()), fold(list(general_set()))

    def run(self, in_use: Correction | None) -> Outcome:
        if not (fitted := self._fit()):
            return Outcome(None, "The base model already agrees with these decisions.", self._counts)
        safe = self._safe(fitted)
        candidate = safe or fitted
        figures = self._counts | {
            "scores": candidate.names,
            "thresholds": candidate.thresholds.tolist(),
            **self._compared(self._on_held_back(in_use), self._on_held_back(candidate)),
            **self._compared(*(self._on_general(one, candidate.names) for one in (None, candidate))),
            **self._compared(*(self._on_chat(one, candidate.names) for one in (None, candidate))),
        }
        reason = _fault(figures) if safe else "It did worse than the base model on the general set."
        passed = "It did better on held-back decisions, and no worse on the general set."
        return Outcome(None if reason else candidate, reason or passed, figures)

    def _fit(self) -> Correction | None:
        base, train, fast = self._base, self._train, self._effort == "fast"
        scores = Scorer(base, "fast" if fast else "full").score(train.texts)
        errors = (train.weights * np.abs(scores - train.labels)).sum(axis=0)
        if not (columns := np.flatnonzero(errors >= _LEAST_ERROR).tolist()):
            return None
        held = [*self._anchors, *self._chat_anchors]
        encoder, head = encoder_and_head(base.parts[0].column(base.names[0]))
        if fast:
            features: Floats = np.zeros((len(train.texts) + len(held), len(head) - 1), np.float32)
        else:
            features = worst_windows(encode_all(encoder, [*train.texts, *held]), head)[:, :-1]
        holds = np.repeat([_GENERAL_HOLD, _CHAT_HOLD], [len(self._anchors), len(self._chat_anchors)])
        problem = Problem(train.texts, held, features, holds)
        fits = [
            problem.fit(logit(scores[:, at]), train.labels[:, at], train.weights[:, at]) for at in columns
        ]
        heads, words = (np.column_stack(arrays).astype(np.float32) for arrays in zip(*fits, strict=True))
        names = tuple(base.names[at] for at in columns)
        fitted = Correction(names, heads, problem.rows, words, self._thresholds(None)[columns])
        return replace(fitted, thresholds=self._best_thresholds(fitted, columns))

    def _best_thresholds(self, fitted: Correction, columns: list[int]) -> Floats:
        """Near the base model's, where the decisions say that flags go wrong least."""
        train, scores, best = self._train, self._scores(fitted, self._train.texts), []
        for start, at in zip(fitted.thresholds, columns, strict=True):
            tried = (start + _MOVES).clip(min(LOWEST_THRESHOLD, start), 0.99).round(2)
            flags, labels = scores[:, at] >= tried[:, None], train.labels[:, at]
            costs = np.where(flags, _FALSE_FLAG_COST * (1 - labels), labels) @ train.weights[:, at]
            best.append(tried[np.argmin(costs + _COST_OF_A_MOVE * np.abs(tried - start))])
        return np.array(best)

    def _safe(self, fitted: Correction) -> Correction | None:
        """Each score's correction at the greatest strength that does no worse on the general set."""
        start = self._thresholds(None)[[self._base.names.index(name) for name in fitted.names]]

        def at(strengths: Floats) -> Correction:
            kept, thresholds = strengths > 0, (start + strengths * (fitted.thresholds - start)).round(2)
            names = tuple(np.array(fitted.names)[kept].tolist())
            heads, words = (
                (one * strengths)[:, kept].astype(np.float32) for one in (fitted.heads, fitted.words)
            )
            return Correction(names, heads, fitted.rows, words, thresholds[kept])

        least, strengths = self._measures(None, fitted.names) - TOLERANCE, np.zeros(len(fitted.names))
        for strength in _STRENGTHS:
            tried = np.where(strengths > 0, strengths, strength)
            strengths = tried * (self._measures(at(tried), fitted.names) >= least).all(axis=1)
            if strengths.all():
                break
        return at(strengths) if strengths.any() else None

    def _scores(self, correction: Correction | None, folded: Sequence[str]) -> Floats:
        settings = self._base, self._effort, self._moderator.thresholds
        return (CorrectedScorer(*settings, correction) if correction else Scorer(*settings)).score(folded)

    def _thresholds(self, correction: Correction | None) -> Floats:
        """In the order of the scores."""
        found = (correction.applied_to(self._base) if correction else self._base).thresholds(self._effort)
        return np.array([found[name] for name in self._base.names])

    def _measures(self, correction: Correction | None, names: Sequence[str]) -> Floats:
        """For each score, the AUC and the share of right flags, on its own and the harmless lines."""
        scores, thresholds = self._scores(correction, self._general), self._thresholds(correction)
        harmless, found = np.array([not norms for norms in general_set().values()]), []
        for name in names:
            meant, at = set(ABUSE if name == "toxicity" else [name]), self._base.names.index(name)
            positive = np.array([not meant.isdisjoint(norms) for norms in general_set().values()])
            positive, own = positive[positive | harmless], scores[positive | harmless, at]
            found.append((auc(positive, own), ((own >= thresholds[at]) == positive).mean()))
        return np.array(found)

    def _on_general(self, correction: Correction | None, names: Sequence[str]) -> dict[str, float]:
        ranking, right = self._measures(correction, names).mean(axis=0).tolist()
        return {"general_auc": ranking, "general_right": right}

    def _on_held_back(self, correction: Correction | None) -> dict[str, float]:
        held, scores = self._held, self._scores(correction, self._held.texts)
        wrong = ((scores >= self._thresholds(correction)) != (held.labels >= 0.5)) & (held.weights > 0)
        return {
            "loss": log_loss(logit(scores), held.labels, held.weights) / max(len(held.texts), 1),
            "wrong": int(wrong.any(axis=1).sum()),
        }

    def _on_chat(self, correction: Correction | None, names: Sequence[str]) -> dict[str, float]:
        flags = self._scores(correction, self._chat) >= self._thresholds(correction)
        flagged = flags[:, np.isin(self._base.names, names)].any(axis=1)
        return {"chat_flagged": float(flagged.mean())} if self._chat else {}

    @staticmethod
    def _compared(before: dict[str, float], after: dict[str, float]) -> dict[str, list[float]]:
        return {key: [round(before[key], 4), round(after[key], 4)] for key in before}


def _fault(figures: dict[str, Any]) -> str | None:
    (loss, new_loss), (wrong, new_wrong) = figures["loss"], figures["wrong"]
    if new_loss >= loss * (1 - _LEAST_GAIN):
        return "It did no better than the model before it on held-back decisions."
    if new_wrong > wrong:
        return "It got more held-back decisions wrong than the model before it."
    flagged, new_flagged = figures.get("chat_flagged", (0, 0))
    return "It would flag too much of the ordinary chat." if new_flagged > flagged + TOLERANCE else None
