"""Prosody: the rhythm, stress, pitch and changing timbre of a voice.

The measures follow GeMAPS (Eyben et al. 2016), with four differences. Pitch comes from
autocorrelation. A frame is voiced only if it is well above the window's quietest frames, so that
music doesn't fill the pauses. Half of the stillest frames' flux is taken off, since music raises
it. Sound with nothing over 5 kHz takes its timbre from the bands that are left. Music raises `flux`
and lowers `steepness`, so the two partly cancel, and neither should be used without the other.

GeMAPS's other measures are left out on purpose. Loudness and the spectral slopes follow the
recording's gain. Shimmer and the unvoiced alpha ratio move with music. The slopes and variation of
pitch depend on the pitch tracker's errors. The rest add little beside the picture.
`benchmarks.prosody` measures how steady the chosen ones are, and what they add.
"""
