"""The model folder. It holds JSON, text, ONNX and plain arrays: loading one runs none of its code."""

import json
import re
from collections.abc import Container
from dataclasses import asdict, fields, replace
from functools import lru_cache
from hashlib import blake2b
from pathlib import Path
from threading import Lock
from typing import Any
from zlib import crc32

import numpy as np

from comity.errors import InputError, ModelError
from comity.files import replacing_folder
from comity.lexicon import storage
from comity.lexicon.lexicon import Lexicon
from comity.lexicon.terms import Term
from comity.model.classifier import Classifier, InputEncoder
from comity.model.encoder import Encoder
from comity.model.inputs import Inputs
from comity.model.model import Cuts, Heads, Model, Part, Scout
from comity.model.risk import Risk
from comity.model.screen import BITS, Screen
from comity.model.sharing import with_shared, without_shared

# An older Comity would pass over a chat classifier and give other risks, so a folder with one says 2.
FORMAT, FORMAT_WITH_CLASSIFIER = 1, 2
DEFAULT = Path(__file__).parent / "default"
MANIFEST = "model.json"
_RISK, _CLASSIFIER = "risk.npz", "classifier.npy"
_OPTIONAL = re.compile(
    r"(encoder|scout)-\d+\.onnx|tokenizer-\d+\.json|(part|scout|pruned)-\d+\.npz|risk\.npz|classifier\.npy"
)
_HEADS = "weights", "bias", "blend"
_loading = Lock()


def load(folder: str | Path | None = None) -> Model:
    """The model in a folder, or the default one. It is read once, and again only if it changes."""
    path = Path(folder or DEFAULT).resolve()
    if not (path / MANIFEST).is_file():
        raise ModelError(f"{folder or path} is not a model folder: it has no {MANIFEST}.")
    with _loading:
        return _load(path, (path / MANIFEST).read_bytes())


def files(folder: Path) -> list[Path]:
    """The files that `load` reads."""
    return [folder / name for name in (MANIFEST, *json.loads((folder / MANIFEST).read_bytes())["sizes"])]


@lru_cache(maxsize=4)
def _load(path: Path, manifest: bytes) -> Model:
    try:
        described = json.loads(manifest)
        chat = described.get("classifier")
        if described["format"] != (FORMAT_WITH_CLASSIFIER if chat else FORMAT):
            raise ModelError(
                f"{path} has format {described['format']}, with parts that are unknown here. Upgrade Comity."
            )
        for name, size in described["sizes"].items():
            if (path / name).stat().st_size != size:
                raise ValueError(f"{name} should have {size:,} bytes")
        for name, checksum in described.get("checksums", {}).items():
            if crc32((path / name).read_bytes()) != checksum:
                raise ValueError(f"{name} has changed since it was saved")
        encoders = {
            number: Encoder(
                (path / f"encoder-{number}.onnx").read_bytes(),
                (path / f"tokenizer-{number}.json").read_text(encoding="utf-8"),
            )
            for number in {int(part["encoder"]) for part in [*described["parts"], chat] if part}
        }
        parts = tuple(
            _load_part(path / f"part-{number}.npz", part["scores"], part["split"], encoders[part["encoder"]])
            for number, part in enumerate(described["parts"])
        )
        return Model(
            tuple(
                replace(part, scout=_load_scout(path, number, part, described["sizes"]))
                if f"scout-{number}.onnx" in described["sizes"]
                else part
                for number, part in enumerate(parts)
            ),
            storage.load(path / "lexicon.json"),
            tuple((path / "words.txt").read_text(encoding="utf-8").split()),
            {name: Cuts(**described["cuts"][name]) for part in parts for name in part.names},
            np.load(path / "trained-on.npy"),
            tuple(described["targets"]),
            described["version"],
            load_risk(path) if _RISK in described["sizes"] else None,
            _load_classifier(path / _CLASSIFIER, chat, encoders[chat["encoder"]]) if chat else None,
            described.get("core"),
        )
    except ModelError:
        raise
    except Exception as error:  # each reader has errors of its own
        raise ModelError(
            f"The model folder {path} is damaged ({error}). Restore it or train it again."
        ) from error


def _load_part(path: Path, names: list[str], split: list[str], encoder: Encoder) -> Part:
    with path.open("rb") as file, np.load(file) as arrays:
        screen = Screen(*(arrays[f"screen_{field.name}"] for field in fields(Screen)))
        heads = Heads(Lexicon(map(Term, split)), *(arrays[key] for key in _HEADS))
    if len(screen.table) != 1 << BITS or {len(screen.bias), heads.weights.shape[-1]} != {len(names)}:
        raise ValueError(f"{path.name} does not fit {MANIFEST}")
    return Part(tuple(names), screen, encoder, heads)


def _load_scout(folder: Path, number: int, part: Part, names: Container[str]) -> Scout:
    encoder, pruned = Encoder((folder / f"scout-{number}.onnx").read_bytes(), part.encoder.tokenizer), None
    if (path := folder / f"pruned-{number}.npz").name in names:
        with path.open("rb") as file, np.load(file) as arrays:
            pruned = Encoder(with_shared(part.encoder.graph, **arrays), part.encoder.tokenizer)
    with (folder / f"scout-{number}.npz").open("rb") as file, np.load(file) as arrays:
        return Scout(encoder, Heads(Lexicon(), *(arrays[key] for key in _HEADS)), arrays["gates"], pruned)


def _arrays(heads: Heads) -> dict[str, Any]:
    return {key: getattr(heads, key).astype(np.float32) for key in _HEADS}


def _load_classifier(path: Path, described: dict[str, Any], encoder: Encoder) -> Classifier:
    weights, names = np.load(path), tuple(described["names"])
    if weights.shape[1:] != (len(names),):
        raise ValueError(f"{path.name} does not fit {MANIFEST}")
    reader = InputEncoder(encoder, int(described["tokens"]), described["alone"])
    return Classifier(Inputs(**described["inputs"]), reader, names, weights, tuple(described["blend"]))


def _save_classifier(path: Path, classifier: Classifier, encoders: list[Encoder]) -> dict[str, Any]:
    """Write its weights, and return its entry in the manifest."""
    np.save(path, classifier.weights.astype(np.float32))
    return {
        "names": classifier.names,
        "inputs": asdict(classifier.inputs),
        "encoder": encoders.index(classifier.reader.encoder),
        "tokens": classifier.reader.tokens,
        "alone": classifier.reader.alone,
        "blend": classifier.blend,
    }


def load_risk(folder: Path = DEFAULT) -> Risk:
    with (folder / _RISK).open("rb") as file, np.load(file) as arrays:
        names, bias, *rest = (arrays[field.name] for field in fields(Risk))
    return Risk(tuple(names.tolist()), float(bias), *rest)


def check_destination(folder: Path) -> None:
    """Refuse to replace anything but one of our model folders or an empty one."""
    # The folder is swapped for a new one, which would leave the user's shell in the old.
    if Path.cwd().is_relative_to(folder.resolve()):
        raise InputError(f"Cannot replace {folder} while working in it. Name a folder inside it.")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        try:
            load(folder)
        except ModelError:
            raise InputError(
                f"{folder} holds no model that Comity can read. Choose a new or empty folder."
            ) from None


def save(model: Model, folder: Path, name: str, card: str) -> Model:
    """Write a model and its card. Its version is its name and a digest of its files."""
    check_destination(folder)
    readers = [model.classifier.reader.encoder] if model.classifier else []
    encoders = list(dict.fromkeys([*(part.encoder for part in model.parts), *readers]))
    with replacing_folder(folder, stale=_OPTIONAL) as draft:
        for number, encoder in enumerate(encoders):
            (draft / f"encoder-{number}.onnx").write_bytes(encoder.graph)
            (draft / f"tokenizer-{number}.json").write_text(encoder.tokenizer, encoding="utf-8")
        for number, part in enumerate(model.parts):
            screen = {f"screen_{key}": array for key, array in vars(part.screen).items()}
            np.savez(draft / f"part-{number}.npz", **screen, **_arrays(part.heads))
        if model.risk:
            np.savez(draft / _RISK, **asdict(model.risk))
        chat = model.classifier and _save_classifier(draft / _CLASSIFIER, model.classifier, encoders)
        # A model gets shared, so it keeps no one's messages.
        (draft / "lexicon.json").write_text(
            storage.dumps(replace(term, examples=()) for term in model.lexicon)
        )
        (draft / "words.txt").write_text("\n".join(model.words) + "\n", encoding="utf-8")
        np.save(draft / "trained-on.npy", np.unique(model.trained_on))
        described = {
            "format": FORMAT_WITH_CLASSIFIER if chat else FORMAT,
            "targets": model.targets,
            **_inventory(draft),
            "cuts": {score: asdict(cuts) for score, cuts in model.cuts.items()},
            "parts": [
                {
                    "scores": p.names,
                    "encoder": encoders.index(p.encoder),
                    "split": [t.term for t in p.heads.split],
                }
                for p in model.parts
            ],
            **({"classifier": chat} if chat else {}),
        }
        version, core = _version(name, described, draft), None
        if scouts := {number: part.scout for number, part in enumerate(model.parts) if part.scout}:
            for number, scout in scouts.items():
                (draft / f"scout-{number}.onnx").write_bytes(scout.encoder.graph)
                np.savez(draft / f"scout-{number}.npz", **_arrays(scout.heads), gates=scout.gates)
                if scout.pruned:
                    own: dict[str, Any] = without_shared(
                        scout.pruned.graph, model.parts[number].encoder.graph
                    )
                    np.savez(draft / f"pruned-{number}.npz", **own)
            described |= {**_inventory(draft), "core": version}
            version, core = _version(name, described, draft), version
        (draft / MANIFEST).write_text(json.dumps({"version": version, **described}, indent=1) + "\n")
        (draft / "MODEL_CARD.md").write_text(card, encoding="utf-8")
    return replace(model, version=version, core=core)


def _inventory(draft: Path) -> dict[str, Any]:
    paths = sorted(draft.iterdir())
    return {
        "sizes": {path.name: path.stat().st_size for path in paths},
        "checksums": {path.name: crc32(path.read_bytes()) for path in paths},
    }


def _version(name: str, described: dict[str, Any], draft: Path) -> str:
    content = b"".join(path.read_bytes() for path in sorted(draft.iterdir()))
    return f"{name}-{blake2b(json.dumps(described).encode() + content, digest_size=4).hexdigest()}"
