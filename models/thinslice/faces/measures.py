"""Named measures of a person's face and head, for researchers. The model reads none of them."""

import numpy as np
from numpy.typing import NDArray

from thinslice.faces.mouths import STEP, steps
from thinslice.faces.options import FaceOptions
from thinslice.faces.people import Person
from thinslice.media.timeline import windows


def face_measures(
    person: Person, own: NDArray[np.bool_], duration: float, options: FaceOptions
) -> tuple[dict[str, float], ...]:
    """For each window, over the `own` steps in it. A window with none has no measures."""
    times = steps(duration)
    measures: list[dict[str, float]] = []
    for start, end in windows(duration):
        inside = (start <= times) & (times < end)
        seen = [person.sightings[step] for step in np.flatnonzero(inside & own).tolist()]
        moves = [each.moved for each in seen if each.moved is not None]
        if not moves:
            measures.append({})
            continue
        values = {
            "face_share": len(seen) / inside.sum(),
            "face_size": np.median([each.face.size for each in seen]),
            "facing_share": np.mean([abs(each.yaw) < options.turned_away for each in seen]),
            "head_speed": np.mean(moves) / STEP,
            "head_roll_spread": np.std([each.face.roll for each in seen]),
        }
        measures.append({name: round(float(value), 3) for name, value in values.items()})
    return tuple(measures)
