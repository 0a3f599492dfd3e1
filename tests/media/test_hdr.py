import numpy as np
import pytest

from thinslice.media.hdr import HLG, PQ, tone_map

GREYS = np.repeat(np.arange(256, dtype=np.uint8), 3).reshape(1, 256, 3)


# The signal levels of an 18% grey card and of paper white in ITU-R BT.2408.
@pytest.mark.parametrize(("transfer", "card", "white"), [(HLG, 0.38, 0.75), (PQ, 0.38, 0.58)])
def test_reference_levels_land_where_they_would_in_ordinary_video(transfer, card, white):
    shown = tone_map(GREYS, transfer, wide_gamut=True)[0].astype(int)
    assert np.ptp(shown, axis=1).max() <= 3
    assert np.diff(shown[:, 1]).min() >= 0
    assert shown[0, 1] == 0
    assert shown[round(255 * card), 1] / 255 == pytest.approx((26 / 203) ** (1 / 2.4), abs=0.02)
    assert 240 < shown[round(255 * white), 1] < shown[255, 1]
