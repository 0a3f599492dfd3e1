"""Re-ranking: nudge each item's own relevance by how well it suits a trait vector."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

STRENGTH = 0.1  # what one unit of a profile's vector adds to a relevance, or takes from it


@dataclass(frozen=True)
class Item:
    title: str
    relevance: float  # what the recommender thought before it knew any traits
    appeals_to: Mapping[str, float]  # by trait: 1 suits a high score, and -1 a low one


def read_items(path: Path) -> list[Item]:
    return [Item(**item) for item in json.loads(path.read_bytes())]


def rerank(items: Sequence[Item], vector: Mapping[str, float]) -> list[Item]:
    """The best first. An empty vector, for someone with no profile, leaves relevance to decide."""

    def adjusted_relevance(item: Item) -> float:
        fit = sum(weight * vector.get(name, 0) for name, weight in item.appeals_to.items())
        return item.relevance + STRENGTH * fit

    return sorted(items, key=adjusted_relevance, reverse=True)
