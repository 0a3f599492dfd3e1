"""A text encoder of BERT's family. Needs only torch and transformers."""

from typing import Any

from torch import Tensor, nn


class TextTower(nn.Module):
    """Padded token ids -> a vector for each token, read in context or from the embedding table."""

    def __init__(self, model: Any, context: bool) -> None:
        super().__init__()
        self.context, self.pad = context, model.config.pad_token_id
        self.model = model if context else model.get_input_embeddings()

    def forward(self, ids: Tensor) -> Tensor:
        if not self.context:
            return self.model(ids).float()
        x = self.model.embeddings(ids)
        mask = (ids == self.pad)[:, None, None].to(x.dtype) * -1e4
        for layer in self.model.encoder.layer:
            x = layer(x, attention_mask=mask)
        return x.float()
