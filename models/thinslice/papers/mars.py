"""The regression of the local regression transfer learning paper."""

from collections.abc import Callable

import numpy as np

from thinslice.core.errors import SetupError
from thinslice.core.traits import Floats


def fit_mars(
    inputs: Floats, labels: Floats, importance: Floats, max_terms: int = 12
) -> Callable[[Floats], Floats]:
    """The paper's weighted multivariate adaptive regression splines, as a function to call."""
    try:
        from pyearth import Earth
    except ImportError as error:
        raise SetupError(
            "mars_missing", "MARS needs the `mars` extra: pip install 'thinslice[mars]'."
        ) from error

    rows = importance > 0
    model = Earth(max_terms=max_terms, max_degree=1)
    model.fit(inputs[rows], labels[rows], sample_weight=importance[rows])
    return lambda new: np.asarray(model.predict(new)).reshape(len(new), *labels.shape[1:])
