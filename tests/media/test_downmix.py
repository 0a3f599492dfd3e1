import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from thinslice.media.downmix import downmix

VOICE, ROOM = np.random.default_rng(0).normal(0, 0.1, (2, 4000)).astype(np.float32)


def test_ordinary_stereo_is_the_mean():
    channels = np.stack([VOICE + 0.3 * ROOM, 0.4 * VOICE - 0.2 * ROOM])
    assert np.allclose(downmix(channels), channels.mean(axis=0), atol=1e-6)


def test_two_people_on_their_own_channels_are_both_kept():
    assert np.allclose(downmix(np.stack([VOICE, ROOM])), (VOICE + ROOM) / 2, atol=1e-6)


def test_a_dead_channel_with_hiss_and_an_offset_is_left_out():
    assert np.allclose(downmix(np.stack([0.2 + ROOM / 1000, VOICE])), VOICE)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([-1, 0, 1]), min_size=1, max_size=16).filter(any))
def test_no_mix_of_silent_and_inverted_channels_loses_the_voice(signs):
    mono = downmix(np.outer(signs, VOICE).astype(np.float32))
    assert np.allclose(mono, next(sign for sign in signs if sign) * VOICE, atol=1e-6)


def test_silence_stays_silence():
    assert not downmix(np.zeros((6, 100), np.float32)).any()
