"""The domain that is being fitted: what its clips show before any method runs."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from thinslice.adaptation.labelling import TYPICAL_RATING_VARIANCE
from thinslice.adaptation.priors import novelty
from thinslice.adaptation.rows import Rows
from thinslice.adaptation.shift import Shift
from thinslice.adaptation.shots import Shots
from thinslice.adaptation.sources import Population, Sources
from thinslice.core.agreement import Agreement
from thinslice.core.bundle import Bundle
from thinslice.core.head import EMBEDDING
from thinslice.core.traits import TRAITS, Floats

MIN_PEOPLE_FOR_SHIFT = 20
MIN_PROTOTYPES = 3


@dataclass(frozen=True)
class Target:
    bundle: Bundle
    sources: Sources
    rows: Rows  # none of them held out
    agreement: Agreement | None = None

    @cached_property
    def big_five(self) -> "Target":
        """The same clips, as if the domain had no traits of its own."""
        return self if self.rows.traits == TRAITS else replace(self, rows=self.rows.only(TRAITS))

    @cached_property
    def labelled(self) -> Rows:
        return self.rows.take(self.rows.labelled)

    @cached_property
    def shots(self) -> Shots:
        return self.shots_of(self.labelled)

    def shots_of(self, rows: Rows) -> Shots:
        """Some of the labelled rows, as arrays to fit on.

        Where agreement wasn't measured, a typical value weighs the clips by their raters.
        """
        several_raters = (self.labelled.judgements.raters > 1).any()
        guessed = TYPICAL_RATING_VARIANCE * several_raters
        return rows.shots(
            self.bundle, np.where(self.rating_variance, self.rating_variance, guessed)
        )

    @cached_property
    def rating_variance(self) -> Floats:
        """For each trait, what one rating adds to a label's variance, or zero if unmeasured."""
        variance = np.zeros(len(self.rows.traits))
        if self.agreement:
            # A rater who rates every clip moves all labels alike, so their bias adds no noise.
            everywhere = self.agreement.raters_per_clip / self.agreement.raters
            for index, trait in enumerate(self.rows.traits):
                if each := self.agreement.traits.get(trait):
                    ends = [each.within_sd**2, each.rater_sd**2]
                    variance[index] = np.interp(everywhere, [0, 1], ends)
        return variance

    @cached_property
    def embeddings(self) -> Floats:
        """One clip's for each person, since the shift tests need independent rows."""
        return self.rows.inputs[self.rows.one_each, EMBEDDING]

    @cached_property
    def population(self) -> Population:
        weights = self.rows.sample_weights(self.bundle)
        return self.sources.population.toward(self.rows.inputs, weights)

    @cached_property
    def novelty(self) -> float:
        return novelty(self.sources.population, self.population, len(self.embeddings))

    @cached_property
    def shift(self) -> Shift | None:
        """How the clips differ from the training clips. None if either has too few people."""
        prototypes = self.sources.prototypes
        if len(self.embeddings) < MIN_PEOPLE_FOR_SHIFT or len(prototypes) < MIN_PROTOTYPES:
            return None
        return Shift.between(prototypes.stand_ins()[0], self.embeddings)
