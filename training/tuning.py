"""Teach MiniLM to spot lessons by training a low-rank correction to each of its linear layers (LoRA)."""

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoModel, AutoTokenizer

BASE = "sentence-transformers/all-MiniLM-L6-v2"
RANK, EPOCHS, BATCH, LEARNING_RATE = 8, 2, 24, 2e-3
# Most threads teach nothing, so each epoch reads only a fresh share of those.
NEGATIVES_READ = 0.45
_HEAD_GAIN = 8.0


class _Corrected(torch.nn.Module):
    def __init__(self, base: torch.nn.Linear) -> None:
        super().__init__()
        self.base = base.bfloat16()
        self.down = torch.nn.Parameter(torch.randn(base.in_features, RANK) / base.in_features**0.5)
        self.up = torch.nn.Parameter(torch.zeros(RANK, base.out_features))

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        inputs = inputs.bfloat16()
        return self.base(inputs) + inputs @ self.down @ self.up


class Tuned(torch.nn.Module):
    def __init__(self, max_tokens: int) -> None:
        super().__init__()
        torch.manual_seed(0)
        self.max_tokens = max_tokens
        self.tokenizer = AutoTokenizer.from_pretrained(BASE)
        # On a CPU, the fused attention is several times slower in bfloat16.
        self.model = AutoModel.from_pretrained(BASE, attn_implementation="eager", add_pooling_layer=False)
        self.model.requires_grad_(False).eval()
        for name, layer in list(self.model.named_modules()):
            if isinstance(layer, torch.nn.Linear):
                self.model.set_submodule(name, _Corrected(layer))
        self.head = torch.nn.Linear(self.model.config.hidden_size, 1)

    def forward(self, texts: list[str]) -> torch.Tensor:
        tokens = self.tokenizer(
            texts, truncation=True, max_length=self.max_tokens, padding=True, return_tensors="pt"
        )
        with torch.autocast("cpu", torch.bfloat16):
            states = self.model(**tokens).last_hidden_state
        pooled = (states.float() * tokens["attention_mask"][..., None]).sum(1)
        return self.head(torch.nn.functional.normalize(pooled) * _HEAD_GAIN)[:, 0]

    def fit(self, texts: list[str], targets: NDArray[np.float64]) -> "Tuned":
        random, batches = np.random.default_rng(0), []
        for _ in range(EPOCHS):
            read = np.flatnonzero((targets > 0.25) | (random.random(len(texts)) < NEGATIVES_READ))
            epoch = self._batches(texts, random.permutation(read))
            batches += [epoch[i] for i in random.permutation(len(epoch))]
        optimiser = torch.optim.AdamW([p for p in self.parameters() if p.requires_grad], fused=True)
        schedule = torch.optim.lr_scheduler.OneCycleLR(
            optimiser, LEARNING_RATE, len(batches), pct_start=0.1, anneal_strategy="linear"
        )
        for batch in batches:
            scores, wanted = self([texts[i] for i in batch]), torch.tensor(targets[batch]).float()
            torch.nn.functional.binary_cross_entropy_with_logits(scores, wanted).backward()
            torch.nn.utils.clip_grad_norm_(self.parameters(), 1.0)
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
        return self

    def arrays(self) -> dict[str, NDArray[np.float16]]:
        """The corrections, named after the layers they correct, and the head that reads the unit vector."""
        trained = {name: p for name, p in self.model.named_parameters() if p.requires_grad}
        trained["head"] = self.head.weight[0] * _HEAD_GAIN
        return {name: p.detach().half().numpy() for name, p in trained.items()}

    def _batches(self, texts: list[str], rows: NDArray[np.intp]) -> list[NDArray[np.intp]]:
        """Texts of about the same length go together, so that little is padding."""
        tokens = self.tokenizer([texts[i] for i in rows], truncation=True, max_length=self.max_tokens)
        rows = rows[np.argsort([len(ids) for ids in tokens["input_ids"]], kind="stable")]
        return [rows[start : start + BATCH] for start in range(0, len(rows), BATCH)]
