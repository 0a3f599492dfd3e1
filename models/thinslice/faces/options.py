"""The thresholds by which faces are followed and speech is given to them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class FaceOptions:
    """Evidence and costs are natural logs of odds, so a cost of 3 stands for odds of 1 to 20.

    `python -m benchmarks.voices --tune` searches for the values that are marked as tuned.
    """

    # Reading lips

    lip_fidelities: tuple[float, float] = (1.0, 0.5)
    """A face and its own voice correlate by one of these shares of what they did in the lip model's
    training videos. The second is for faint lips, as behind a beard or a hand. Tuned."""

    faint_lips_cost: float = 4.0
    """It costs this much to say that a speaker's lips are faint. Tuned."""

    lip_weight: float = 0.25
    """Each step's evidence counts this much, since neighbouring steps repeat each other. Tuned."""

    readable_pixels: tuple[float, float] = (16.0, 48.0)
    """Lips tell nothing in a face that is the first number of pixels high, and all that they can
    from the second."""

    readable_decibels: tuple[float, float] = (3.0, 18.0)
    """The same for how far loud speech stands above its quiet moments, which babble or music
    fills."""

    longest_delay: float = 1.5
    """The sound may be this many seconds early or late."""

    delay_cost: float = 12.0
    """Each second by which the sound is taken to be out of step costs this much."""

    highest_delay_cost: float = 5.0
    """No delay costs more than this, since a file that is badly out of step may be so by any
    amount."""

    shortest_corrected_delay: float = 0.35
    """Sound that is out of step by at least this many seconds is moved to the picture's clock."""

    # Giving speech to a face, or to nobody

    unseen_speaker_cost: float = 2.0
    """It costs this much to say that a clip has a speaker who is none of its faces. Tuned."""

    lesser_face_cost: float = 2.0
    """It costs this much to say that a face speaks, for each halving of its prominence, which is
    its size times the time for which it is seen."""

    hidden_step_cost: float = 0.04
    """Each step of speech costs this much if its speaker is out of the picture while another face
    is in it."""

    change_cost: float = 3.0
    """Each change of speaker costs this much. Tuned."""

    pause_discount: float = 0.25
    """A change of speaker costs this share less in a pause."""

    cut_discount: float = 0.7
    """It costs up to this share less where one face gives way to another in the picture."""

    proposal_share: float = 0.5
    """The lips first propose turns with changes at this share of their cost. The sound of the
    voices then confirms or removes them. Tuned."""

    doubt_below: float = 1.0
    """Three seconds whose lips give less evidence than this are tried as another voice's."""

    least_speech: float = 1.2
    """Someone who speaks for fewer seconds than this is not told apart from the other speakers."""

    voice_weight: float = 0.08
    """The sound of a voice counts this much for each of its frames. Tuned."""

    same_voice: float = 0.3
    """Two speakers are taken to sound different if a model for each predicts a frame better than
    one for both by more than this. Tuned."""

    most_voice_evidence: float = 8.0
    """How the speakers sound counts at most this much for or against their being different people,
    since one person also sounds different in another room or over music. Tuned."""

    sure: float = 5.0
    """A face or a sound track must beat its rivals by this much, or the clip gets
    `speaker_unsure`. A face that seemed still is alive if its lips match by twice as much."""

    same_footage: float = 0.7
    """Two mouths whose movements correlate by more than this are copies of one."""

    # Choosing the person

    equally_prominent: float = 0.75
    """A face is as prominent as the first if it has this share of its prominence."""

    equally_central: float = 0.1
    """Faces are equally central if their distances from the middle differ by less than this share
    of the frame's width."""

    bystander_size: float = 0.4
    """A face under this share of the scored face's size is background, unless it is alive and is
    seen for at least half as long."""
