"""Examples as tensors: one sample for each window, with its clip's labels."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from thinslice.networks.batch import Batch
from thinslice.networks.model import Model
from thinslice.networks.windows import filled, mean_by
from thinslice.speech.units import cut_windows
from thinslice.training.encoding import Example


@dataclass(frozen=True)
class Samples:
    batch: Batch  # as the networks read it
    pooled: Tensor  # as the linear path reads it
    labels: Tensor  # 0 where unlabelled
    weights: Tensor  # for each label; 0 where unlabelled
    clips: Tensor  # which example each came from
    sources: Tensor

    @classmethod
    def of(cls, examples: Sequence[Example], model: Model) -> "Samples":
        cuts = [filled(cut_windows(example.features)) for example in examples]
        clips = torch.tensor([clip for clip, cut in enumerate(cuts) for _ in cut])
        batch, pooled = model.reduce(Batch.of([w for cut in cuts for w in cut], model.widths))
        names = [example.row.source for example in examples]
        sources = torch.from_numpy(np.unique(names, return_inverse=True)[1])[clips]
        labels = torch.tensor(np.array([each.row.labels for each in examples])).float()[clips]
        # One person's clips repeat each other, and so do one clip's windows.
        counts = Counter(names)
        shares = torch.tensor(
            [counts[name] ** -0.5 / len(cut) for name, cut in zip(names, cuts, strict=True)]
        )
        weights = (shares / shares.mean())[clips, None] * ~labels.isnan()
        return cls(batch, pooled, labels.nan_to_num(), weights, clips, sources)

    def __len__(self) -> int:
        return len(self.clips)

    def folds(self, count: int, seed: int) -> Tensor:
        """Each sample's fold. A source's samples share one."""
        generator = torch.Generator().manual_seed(seed)
        return (
            torch.randperm(int(self.sources.max()) + 1, generator=generator)[self.sources] % count
        )

    def by_clip(self, values: Tensor) -> Tensor:
        return mean_by(self.clips, values, torch.ones(len(self), 1, 1))

    def error(self, scores: Tensor) -> float:
        """The mean absolute error."""
        return float((scores - self.labels).abs()[self.weights > 0].mean())
