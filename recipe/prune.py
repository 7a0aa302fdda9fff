"""Step 11: prune a copy of the encoder, and teach it to imitate the whole one. Two cores are enough."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import torch
from pytorch_optimizer import SOAP
from torch import Tensor
from torch.nn import functional

from comity.model import folder
from comity.model.arrays import sigmoid
from comity.model.encoder import Encoder
from comity.model.model import Part
from comity.rules.norms import SCORES
from comity.training.backbones.refit import encode_all, screen_logits
from comity.training.export import export, recover
from comity.training.fit_network import set_ranges, token_ids
from comity.training.network import Network, Packed, pack
from comity.training.watching import watching
from recipe.exercises import exercises
from recipe.lessons import TEMPERATURE
from recipe.rows import COLUMN, EMPHASIS, Rows
from recipe.shipping import ship
from recipe.surgery import Sample, pruned

_CPU = torch.device("cpu")
_BATCH, _SAMPLE_BATCHES = 256, 12
_RATE, _ROUNDED_SHARE = 5e-4, 0.12
_EMPHASIS = torch.tensor([5, *EMPHASIS[1:]])
_MATCHED = ["layers.1", "layers.3", "layers.5"]


def prune(work: Path, model: Path = folder.DEFAULT, share: float = 0.38, count: int = 390_000) -> None:
    """Add a copy that takes SHARE of the encoder's time, trained on about COUNT texts."""
    torch.manual_seed(0)
    finished, corpus = folder.load(model), Rows.load(work / "corpus.parquet")
    part, whole = finished.parts[0], _network(finished.parts[0])
    mistakes, shifts = _mistakes(part, corpus)
    texts = mistakes + exercises(corpus, part.screen, count)
    ids, shifts = (
        token_ids(part.encoder.load()[1], texts),
        np.pad(shifts, ((0, len(texts) - len(shifts)), (0, 0))),
    )
    screened = torch.tensor(screen_logits(part.screen, texts) * part.heads.blend[0])
    batches = np.array_split(np.random.default_rng(0).permutation(len(texts)), -(-len(texts) // _BATCH))

    def packed(rows: np.ndarray) -> Packed:
        return pack([ids[at] for at in rows], len(whole.positions.weight), _CPU)

    samples = [Sample(packed(rows), partial(_stakes, screened[rows])) for rows in batches[:_SAMPLE_BATCHES]]
    network = pruned(whole, samples, share)
    for fixed in (network.words, network.positions, network.head):
        fixed.requires_grad_(False)
    learning = [weight for weight in network.parameters() if weight.requires_grad]
    optimiser = SOAP(learning, _RATE, (0.9, 0.99), 0.99, weight_decay=0, precondition_frequency=50)
    for step, rows in enumerate(batches):
        optimiser.param_groups[0]["lr"] = _RATE * min((step + 1) / 20, 1, (1 - step / len(batches)) / 0.8)
        if step == int(len(batches) * (1 - _ROUNDED_SHARE)):
            set_ranges(network, ids[-count:][:512])
            network.to(_CPU).round_weights()
        loss = _loss(network, whole, packed(rows), screened[rows], torch.tensor(shifts[rows]))
        loss.backward()
        torch.nn.utils.clip_grad_norm_(learning, 1.0)
        optimiser.step()
        optimiser.zero_grad()
        if step % 50 == 0:
            print(f"step {step}/{len(batches)}, loss {loss.item():.3f}", flush=True)

    copy = Encoder(export(network.arrays(), network.heads), part.encoder.tokenizer)
    ship(replace(finished, parts=(replace(part, scout=replace(part.scout, pruned=copy)),)), model)


def _network(part: Part) -> Network:
    """The encoder, under the mean of its two heads."""
    arrays, heads = recover(part.encoder.graph)
    arrays |= {"head.weight": part.heads.weights.mean(axis=0).T, "head.bias": part.heads.bias.mean(axis=0)}
    return Network(
        {name: torch.tensor(array) for name, array in arrays.items()}, heads, len(SCORES), 0
    ).eval()


def _mistakes(part: Part, corpus: Rows) -> tuple[list[str], np.ndarray]:
    """Our own lines that the model gets wrong, repeated, and how far to move its scores for each."""
    rows = corpus.take(
        ~corpus.dev & np.isin(corpus.source, ("written:norms", "written:identity", "written:personal"))
    )
    screened, explicit = screen_logits(part.screen, rows.texts), part.heads.split.found_in(rows.texts)
    scores = sigmoid(part.heads.logits(encode_all(part.encoder, rows.texts), explicit, screened))
    errors = rows.known * rows.weights.clip(0, 1) * (rows.labels - scores)
    # Our labels for toxicity are derived, so only the harmless ones count. Not every threat is marked.
    errors[:, : COLUMN["harassment"]] *= np.outer(rows.labels[:, 0] < 0.1, [1, 0, 0])
    attacks = rows.labels[:, [COLUMN["harassment"], COLUMN["discrimination"]]].max(axis=1) > 0.9
    errors[attacks, COLUMN["threat"]] = errors[attacks, COLUMN["threat"]].clip(0)
    errors[np.abs(errors) < [0.15, *[0.25] * (len(SCORES) - 1)]] = 0
    times = np.select([np.abs(errors[:, 1:]).max(axis=1) > 0.4, errors[:, 0] < -0.2], [4, 2], 0)
    chosen = np.repeat(np.arange(len(times)), times)
    return [rows.texts[at] for at in chosen], 0.7 * errors[chosen]


def _stakes(screened: Tensor, logits: Tensor) -> Tensor:
    scores = torch.sigmoid((logits + screened) / TEMPERATURE)
    return _EMPHASIS * scores * (1 - scores)


def _loss(network: Network, whole: Network, batch: Packed, screened: Tensor, shifts: Tensor) -> Tensor:
    """States and features are matched too, since they teach more from each text than the scores do."""
    with torch.no_grad(), watching(whole, [*_MATCHED, "head"]) as wanted:
        scores, salient = whole(batch)
    with watching(network, [*_MATCHED, "head"]) as found:
        logits, salience = network(batch)
    targets = torch.sigmoid(torch.logit(torch.sigmoid(scores + screened) + shifts, 1e-6) / TEMPERATURE)
    weights = _EMPHASIS * (batch.owners.flatten()[batch.slots].bincount()[:, None] / 32).sqrt()
    entropy = partial(functional.binary_cross_entropy_with_logits, reduction="sum")
    loss = entropy((logits + screened) / TEMPERATURE, targets, weights)
    loss += 0.05 * entropy(salience[batch.slots], salient[batch.slots].sigmoid())
    loss = loss / batch.count + 0.5 * _mismatch(found["head"].input, wanted["head"].input)
    for name in _MATCHED:
        loss += 0.3 * _mismatch(*(seen[name].output.flatten(0, 1)[batch.slots] for seen in (found, wanted)))
    return loss


def _mismatch(found: Tensor, wanted: Tensor) -> Tensor:
    return functional.mse_loss(found, wanted) / wanted.var(dim=0).mean()
