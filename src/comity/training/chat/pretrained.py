"""Any Hugging Face encoder: loading it, fine-tuning it and writing it as ONNX."""

import logging
import warnings
from collections.abc import Sequence

import numpy as np
import onnxscript.ir
import torch
import transformers
from torch import Tensor, nn

from comity.errors import InputError
from comity.model.arrays import Floats
from comity.model.classifier import Fold, Ids, InputEncoder, Joiner
from comity.model.encoder import Encoder
from comity.training.backbones import Progress
from comity.training.chat.lessons import Lessons
from comity.training.logistic import log_loss

# The paper's settings.
_TOKENS, _BATCH_SIZE, _STEPS_A_CHECK, _PATIENCE = 256, 4, 100, 10
_DEV_BATCH_SIZE = 32
# One ONNX file holds 2 GB.
_MOST_PARAMETERS = 520_000_000


class Pretrained(nn.Module):
    """Its features are the first token's state beside the mean of all states."""

    def __init__(self, name: str, seed: int) -> None:
        super().__init__()
        transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
        transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
        torch.manual_seed(seed)
        try:
            tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
            self.model = transformers.AutoModel.from_pretrained(name, trust_remote_code=False).float()
            self.tokenizer: str = tokenizer.backend_tokenizer.to_str()
        except Exception as error:  # the hub, the files and each architecture have errors of their own
            raise InputError(
                f"Cannot load the encoder {name}. Give its name on Hugging Face, or a folder with its "
                f"config, weights and tokenizer. The cause: {str(error).splitlines()[0]}"
            ) from error
        if len(tokenizer) <= len(tokenizer.all_special_ids):
            raise InputError(f"The encoder {name} has no tokenizer. Save one in its folder.")
        positions = getattr(self.model.config, "max_position_embeddings", _TOKENS + 2)
        # RoBERTa's first two positions are not for text.
        self.tokens: int = min(_TOKENS, tokenizer.model_max_length, positions - 2)
        self.name, self._padding = name, tokenizer.pad_token_id or 0
        self.joiner = Joiner(self.tokenizer, self.tokens)
        if self.model.config.is_encoder_decoder or not self.joiner.separator:
            raise InputError(f"{name} is not an encoder with a separator token, as BERT and RoBERTa are.")
        if self.model.num_parameters() > _MOST_PARAMETERS:
            raise InputError(f"{name} has over {_MOST_PARAMETERS:,} parameters. Choose a smaller encoder.")

    def forward(self, ids: Tensor, mask: Tensor | None = None) -> Tensor:
        states = self.model(input_ids=ids, attention_mask=mask).last_hidden_state
        mean = states.mean(1) if mask is None else (states * mask[..., None]).sum(1) / mask.sum(1)[:, None]
        return torch.cat([states[:, 0], mean], 1)

    def features(self, rows: Sequence[Ids]) -> Tensor:
        ids = nn.utils.rnn.pad_sequence([torch.tensor(row) for row in rows], True, -1).to(self.model.device)
        return self(ids.where(ids >= 0, self._padding), (ids >= 0).long())

    def fine_tune(self, lessons: Lessons, fold: Fold, epochs: int, rate: float, progress: Progress) -> Floats:
        """Train the encoder and all heads together, and return the heads' weights at the best dev loss."""
        train, dev = lessons.train, lessons.dev
        ids, dev_ids = (self.joiner.ids(lesson.inputs, fold) for lesson in (train, dev))
        device = torch.accelerator.current_accelerator(check_available=True) or "cpu"
        head = nn.Linear(self.features(ids[:1]).shape[1], len(lessons.names))
        both = nn.ModuleList([self, head]).to(device)
        yes, used = (
            torch.tensor(mask, dtype=torch.float32, device=device) for mask in (train.yes, train.used)
        )
        optimiser = torch.optim.Adam(both.parameters(), rate, fused=True)
        batches = (rows for _ in range(epochs) for rows in torch.split(torch.randperm(len(ids)), _BATCH_SIZE))
        steps, lowest, best_step, best = epochs * -(-len(ids) // _BATCH_SIZE), np.inf, 0, None
        for step, rows in enumerate(batches, 1):
            both.train()
            logits = head(self.features([ids[row] for row in rows.tolist()]))
            nn.functional.binary_cross_entropy_with_logits(logits, yes[rows], used[rows]).backward()  # type: ignore[no-untyped-call]
            optimiser.step()
            optimiser.zero_grad()
            progress("Fine-tuning", step, steps)
            if step % _STEPS_A_CHECK and step < steps:
                continue
            if (loss := log_loss(self._logits(head, dev_ids), dev.yes * 1.0, dev.balanced)) < lowest:
                best = {key: value.to("cpu", copy=True) for key, value in both.state_dict().items()}
                lowest, best_step = loss, step
            elif step - best_step >= _PATIENCE * _STEPS_A_CHECK:
                break
        if best is None:
            raise InputError("Fine-tuning diverged. Lower --learning-rate.")
        both.cpu().load_state_dict(best)
        return torch.cat([head.weight.T, head.bias[None]]).detach().numpy()

    @torch.no_grad()
    def _logits(self, head: nn.Linear, ids: list[Ids]) -> Floats:
        self.eval()
        batches = (ids[start : start + _DEV_BATCH_SIZE] for start in range(0, len(ids), _DEV_BATCH_SIZE))
        return torch.cat([head(self.features(batch)) for batch in batches]).cpu().numpy()

    @torch.no_grad()
    def export(self) -> Encoder:
        """The graph is tried on another shape than it was traced with."""
        self.eval()
        logging.getLogger("torch.onnx").setLevel(logging.ERROR)
        token, free = self.joiner.separator[0], torch.export.Dim.DYNAMIC
        try:
            with warnings.catch_warnings(action="ignore"):
                program = torch.onnx.export(
                    self,
                    (torch.full((2, 8), token),),
                    input_names=["ids"],
                    output_names=["features"],
                    dynamic_shapes=({0: free, 1: free},),
                    dynamo=True,
                    verbose=False,
                )
            assert program
            # The notes hold stack traces, with the paths of this computer.
            onnxscript.ir.passes.common.ClearMetadataAndDocStringPass()(program.model)
            encoder, trial = Encoder(program.model_proto.SerializeToString(), self.tokenizer), (token,) * 5
            exported = InputEncoder(encoder, self.tokens).run({trial})[trial]
            np.testing.assert_allclose(exported, self.features([trial])[0].numpy(), atol=0.01)
        except Exception as error:  # as in loading
            raise InputError(
                f"The encoder {self.name} cannot be written as ONNX ({type(error).__name__}). Choose another."
            ) from error
        return encoder
