"""What training on chat found, as tables for the terminal and the model card."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import isnan

from comity.training.card import chosen, markdown
from comity.training.chat.risk import Measures
from comity.training.metrics import percent

Rows = Sequence[tuple[str, ...]]


@dataclass(frozen=True)
class Results:
    """:param sizes: the removed and the unmoderated messages of train, dev and test.
    :param trained: the new risk on the test part, with removals reported and with none.
    :param helps: whether the classifier improved the risk on dev.
    :param live: whether the model holds the classifier.
    """

    base_version: str
    sizes: list[tuple[int, int]]
    trained: list[Measures]
    base: list[Measures]
    f1: dict[str, float]
    train_yes: list[int]
    test_yes: list[int]
    helps: bool
    live: bool

    @property
    def split(self) -> str:
        named = zip(("train", "dev", "test"), self.sizes, strict=True)
        return ", ".join(f"{removed:,} of {removed + kept:,} in {name}" for name, (removed, kept) in named)

    @property
    def rate(self) -> str:
        """The share of the test part that was removed."""
        return f"{self.sizes[2][0] / sum(self.sizes[2]):.2%}"

    @property
    def risk_table(self) -> Rows:
        """The headings come first."""
        return [("Risk", "Removals reported", "AUC", "AUPRC", "Mean risk")] + [
            (name, reported, percent(found[n].auc), percent(found[n].auprc), f"{found[n].mean:.2%}")
            for n, reported in enumerate(("yes", "no"))
            for name, found in (("This model", self.trained), (self.base_version, self.base))
        ]

    @property
    def f1_table(self) -> Rows:
        return [("Classifier", "Yes in train", "Yes in test", "F1")] + [
            (name, f"{train:,}", f"{test:,}", "-" if isnan(f1) else f"{f1:.2f}")
            for (name, f1), train, test in zip(self.f1.items(), self.train_yes, self.test_yes, strict=True)
        ]

    @property
    def outcome(self) -> str:
        if self.helps:
            return "The classifier improves the risk on dev, so it runs on every message. That costs speed."
        if self.live:
            return "The classifier adds little to the risk on dev, but runs on every message, as you chose."
        return (
            "The classifier adds little to the risk on dev and would cost speed, so the model leaves it out. "
            "Give --context to keep it."
        )


def card(results: Results, counted: str, settings: Mapping[str, object]) -> str:
    return f"""# A Comity model learned from moderators

Made by `comity train` from the model {results.base_version}. Its text scores are that model's, whose card
gives their data, licences and limits. Its risk follows these moderators, mistakes and biases included.

- Settings: {chosen(settings)}.
- Chat: {counted}. The folder holds no text or name from it.
- Removals, split by time: {results.split}.
- {results.outcome}

On the latest part of the chat, of which {results.rate} was removed:

{markdown(results.risk_table)}

On its removed messages and as many others:

{markdown(results.f1_table)}
"""
