"""What a version is fitted from. A refit repeats it, so a roll-back outlasts a change of model."""

from collections.abc import Collection
from dataclasses import asdict, dataclass, replace
from typing import Any

FORMAT = 1

Labels = list[float | None]  # in the order of TRAITS


@dataclass(frozen=True)
class Plan:
    labels: dict[str, Labels | None]  # by clip id
    method: str
    sources: list[str]  # ids of domains

    def without(self, clip_ids: Collection[str]) -> "Plan":
        kept = {key: labels for key, labels in self.labels.items() if key not in clip_ids}
        return replace(self, labels=kept)

    def to_json(self) -> dict[str, Any]:
        return {"format": FORMAT, **asdict(self)}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Plan":
        return cls(data["labels"], data["method"], data["sources"])
