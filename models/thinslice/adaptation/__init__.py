"""Adapt a model to a domain from a few clips, with labels or without. Needs no torch."""

from thinslice.adaptation.domain import Adaptation, SourceDomain, adapt
from thinslice.adaptation.methods import METHODS, MIN_CLIPS, check_method
from thinslice.adaptation.report import Report
from thinslice.adaptation.sources import Sources
from thinslice.adaptation.suggestions import SuggestedPair, Suggestion, suggest
from thinslice.core.clips import Clip, Features
from thinslice.core.head import Head, TraitScore

__all__ = [
    "METHODS",
    "MIN_CLIPS",
    "Adaptation",
    "Clip",
    "Features",
    "Head",
    "Report",
    "SourceDomain",
    "Sources",
    "SuggestedPair",
    "Suggestion",
    "TraitScore",
    "adapt",
    "check_method",
    "suggest",
]
