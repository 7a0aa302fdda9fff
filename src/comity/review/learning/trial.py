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
_STRENGTHS = (1, 0.9, 0.8, 0.65, 0.5, 0.25)
_MOVES, _FALSE_FLAG_COST, _COST_OF_A_MOVE = np.arange(-10, 11) / 100, 2, 30
_MORE_WRONG = 0.1
# With fewer held-back texts than this, a gain must also be twice its standard error.
_FEW_HELD_BACK = 50
# What counts as no worse: any refit moves a few lines that lie close together.
_TOLERANCE = 0.01
_MORE_CHAT_FLAGGED = 0.005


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
        if not self._held.texts or not self._train.texts:
            return Outcome(None, "Too few of the decisions are about different texts.", self._counts)
        if not (fitted := self._fit()):
            return Outcome(None, "The base model already agrees with these decisions.", self._counts)
        safe = self._safe(fitted)
        candidate = safe or fitted
        figures = self._counts | {
            "scores": candidate.names,
            "thresholds": candidate.thresholds.tolist(),
            **self._compared(self._on_held_back(in_use), self._on_held_back(candidate)),
            **self._compared(*(self._on_general(one, candidate.names) for one in (None, candidate))),
            **self._compared(*(self._on_chat(one) for one in (None, candidate))),
        }
        gains = self._losses(in_use) - self._losses(candidate)
        reason = _fault(figures, gains) if safe else "It did worse than the base model on the general set."
        passed = "It did better on held-back decisions, and no worse on the general set."
        return Outcome(None if reason else candidate, reason or passed, figures)

    def _fit(self) -> Correction | None:
        base, train, fast = self._base, self._train, self._effort == "fast"
        scorer = Scorer(base, "fast" if fast else "full")
        errors = (train.weights * np.abs(scorer.score(train.texts) - train.labels)).sum(axis=0)
        if not (columns := np.flatnonzero(errors >= _LEAST_ERROR).tolist()):
            return None
        texts = [*train.texts, *self._chat_anchors, *self._anchors]
        encoder, head = encoder_and_head(base.parts[0].column(base.names[0]))
        if fast:
            features: Floats = np.zeros((len(texts), len(head) - 1), np.float32)
        else:
            features = worst_windows(encode_all(encoder, texts), head)[:, :-1]
        problem = Problem(train.texts, self._chat_anchors, self._anchors, features)
        logits, names = logit(scorer.score(texts)), tuple(base.names[at] for at in columns)
        # Communities differ in how much they call toxic. A norm flags, so its scale must stay.
        fits = [
            problem.fit(logits[:, at], train.labels[:, at], train.weights[:, at], name == "toxicity")
            for at, name in zip(columns, names, strict=True)
        ]
        heads, pieces, scales = (np.column_stack(own).astype(np.float32) for own in zip(*fits, strict=True))
        fitted = Correction(names, heads, problem.hashes, pieces, scales, self._thresholds(None)[columns])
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
            # A scale changes no ranking, so it gives way last.
            arrays = (
                fitted.heads * strengths,
                fitted.pieces * strengths,
                fitted.scales * (2 * strengths).clip(0, 1),
            )
            heads, pieces, scales = (one[:, kept].astype(np.float32) for one in arrays)
            return Correction(names, heads, fitted.hashes, pieces, scales, thresholds[kept])

        least, strengths = self._measures(None, fitted.names) - _TOLERANCE, np.zeros(len(fitted.names))
        for strength in _STRENGTHS:
            tried = np.where(strengths > 0, strengths, strength)
            strengths = tried * (self._measures(at(tried), fitted.names) >= least).all(axis=1)
            if strengths.all():
                break
        return at(strengths) if strengths.any() else None

    def _scores(self, correction: Correction | None, folded: Sequence[str]) -> Floats:
        gates = self._moderator.thresholds, self._moderator.rules.lean
        if correction:
            return CorrectedScorer(self._base, self._effort, correction, *gates).score(folded)
        return Scorer(self._base, self._effort, *gates).score(folded)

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
            errors = np.where(own >= thresholds[at], _FALSE_FLAG_COST * ~positive, positive)
            found.append((auc(positive, own), 1 - errors.mean()))
        return np.array(found)

    def _on_general(self, correction: Correction | None, names: Sequence[str]) -> dict[str, float]:
        ranking, right = self._measures(correction, names).mean(axis=0).tolist()
        return {"general_auc": ranking, "general_right": right}

    def _on_held_back(self, correction: Correction | None) -> dict[str, float]:
        held, scores = self._held, self._scores(correction, self._held.texts)
        wrong = ((scores >= self._thresholds(correction)) != (held.labels >= 0.5)) & (held.weights > 0)
        return {"loss": float(self._losses(correction).mean()), "wrong": int(wrong.any(axis=1).sum())}

    def _losses(self, correction: Correction | None) -> Floats:
        held, logits = self._held, logit(self._scores(correction, self._held.texts))
        return np.array(list(map(log_loss, logits, held.labels, held.weights)))

    def _on_chat(self, correction: Correction | None) -> dict[str, float]:
        flags = self._scores(correction, self._chat) >= self._thresholds(correction)
        flagged = flags[:, np.isin(self._base.names, list(self._moderator.thresholds))].any(axis=1)
        return {"chat_flagged": float(flagged.mean())} if self._chat else {}

    @staticmethod
    def _compared(before: dict[str, float], after: dict[str, float]) -> dict[str, list[float]]:
        return {key: [round(before[key], 4), round(after[key], 4)] for key in before}


def _fault(figures: dict[str, Any], gains: Floats) -> str | None:
    (loss, new_loss), (wrong, new_wrong) = figures["loss"], figures["wrong"]
    if new_loss >= loss:
        return "It did no better than the model before it on held-back decisions."
    if len(gains) < _FEW_HELD_BACK and gains.mean() * np.sqrt(len(gains) - 1) <= 2 * gains.std():
        return "With so few held-back decisions, its gain may be chance."
    if new_wrong > wrong * (1 + _MORE_WRONG):
        return "It got clearly more held-back decisions wrong than the model before it."
    flagged, new_flagged = figures.get("chat_flagged", (0, 0))
    return (
        "It would flag too much of the ordinary chat." if new_flagged > flagged + _MORE_CHAT_FLAGGED else None
    )
