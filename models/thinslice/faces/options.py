"""The thresholds by which faces are followed and speech is given to them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class FaceOptions:
    """Evidence and costs are natural logs of odds, so a cost of 3 stands for odds of 1 to 20.

    `python -m benchmarks.liveness --tune` and `python -m benchmarks.voices --tune` search for the
    values that are marked as tuned.
    """

    # Finding faces. Sizes are shares of the frame's shorter side.

    possible_face: float = -0.5
    """A place that a search gives this score gets a closer look. Other things score about -1."""

    sure_face: float = 0.4
    """A new face is followed if the detector gives it this score."""

    clear_face: float = 0.9
    """A clip's first face is tried at every turn if it scores less than this."""

    usual_turn: float = 0.25
    """Another turn must then beat the score of the one that was searched by this much."""

    most_faces: int = 9
    """At most this many faces are followed at once, and this many people are kept."""

    smallest_face: float = 0.06
    """No search of a whole frame goes below this size."""

    smallest_speaker: float = 0.045
    """A search for the face of someone who is heard goes down to this, where something moves."""

    fewest_face_pixels: float = 26.0
    """No search goes below this many pixels."""

    quick_search_size: float = 0.2
    """A frame is usually searched only down to this size, unless its faces are about as small."""

    companion_size: float = 0.5
    """Nor is it searched below this share of the largest face in it. Smaller faces are looked for
    if no face is found to make the speech."""

    equal_size: float = 0.75
    """Beside a small face, the search still goes down to this share of its size."""

    deep_search_after: float = 5.0
    """Until a face is found, frames are searched at every size and turn: the first, and then each
    that comes this many seconds later than twice the time of the last."""

    search_every: float = 8.0
    """A picture that changes is searched for newcomers once in this many seconds."""

    search_every_if_empty: float = 1.0
    """It is searched this often while it shows nobody."""

    search_after_cut: float = 0.3
    """A cut or a lost face has it searched at once, but not twice in this many seconds."""

    changed_levels: float = 16.0
    """A part of the picture has changed if its brightness has by this many of 255 levels."""

    moving_levels: float = 8.0
    """It may hold a small speaker if it changes by this many within a second and a half."""

    blank_levels: float = 4.0
    """A frame whose brightness spans fewer levels than this is blank, and is not searched."""

    body_reach: float = 1.4
    """A change within this many face sizes to either side of a face is put down to its owner."""

    # Following faces

    same_shot: float = 0.8
    """There may be a cut between two steps whose thumbnails correlate by less than this."""

    same_face: float = 0.92
    """A face whose eyes and brow correlate by this much with the last step's is the same face."""

    same_head: float = 0.7
    """Where there is no cut, it is enough that they and the whole head correlate by this much."""

    most_growth: float = 1.6
    """A face is lost if it seems to grow or shrink by this factor since the detector placed it."""

    same_person: float = 0.52
    """Two faces are one person's if their descriptors are nearer than this."""

    same_place: float = 0.15
    """They may be this much further apart if one is found where the other was lost, with no cut."""

    glimpse: float = 1.0
    """Beside other people, someone who is seen for fewer seconds than this is left out, unless
    that is a fifth of the time for which the first is seen."""

    run_seconds: float = 1.5
    """The detector places a followed face anew after this many seconds."""

    unconfirmed_seconds: float = 3.0
    """A face that the detector has not found for this many seconds is given up."""

    tilted: float = 20.0
    """A face is levelled if it is more than this many degrees from a right angle."""

    turned_away: float = 0.3
    """A face is turned away if its nose is to one side by this many eye spans. The model reads no
    frame in which it is turned by this much more than the person's is at their most frontal."""

    blurred: float = 0.7
    """Nor does it read one in which the face has under this share of its usual sharpness."""

    # Telling whether a face lives. Changes are in pixels of a face that is 40 pixels high.

    expression: float = 0.08
    """A step shows an expression, such as a blink or a word, if the eyes or the mouth change by
    this much more than the noise of the picture accounts for. Tuned."""

    noise_ratio: float = 1.3
    """That noise is taken to be this many times the change in the rest of the face. Tuned."""

    fade_share: float = 0.4
    """In a fade it is at least this share of the whole change, which no blend matches exactly."""

    expression_share: float = 0.01
    """A face lives if this share of its steps show an expression, and at least two do."""

    restless: float = 0.15
    """It also lives if the eyes or the mouth change by this much in most steps, as in a head that
    keeps turning. Tuned."""

    shortest_judged: float = 0.5
    """A face that is seen for fewer seconds than this is taken to live."""

    frozen_change: float = 0.02
    """A living face's picture is frozen where it changes by less than this in each step."""

    frozen_seconds: float = 2.0
    """It must do so for at least this many seconds."""

    # Reading lips

    lip_correlation: float = 0.34
    """A lip model's correlations are scaled down to this root mean square, since they are higher in
    its training videos than in others, and much higher if those were few. Tuned."""

    least_lip_videos: int = 20
    """A lip model that was fitted on fewer videos chooses among faces and tracks, but never gives
    speech to nobody. Those of five or ten often find that people don't match their own voices."""

    lip_fidelities: tuple[float, float] = (1.0, 0.6)
    """A face and its own voice correlate by one of these shares of what they did in the lip model's
    training videos. The second is for faint lips, as behind a beard or a hand. Tuned."""

    faint_lips_cost: float = 5.0
    """It costs this much to say that a speaker's lips are faint. Tuned."""

    lip_weight: float = 0.25
    """Each step's evidence counts this much, since neighbouring steps repeat each other. Tuned."""

    readable_pixels: tuple[float, float] = (16.0, 48.0)
    """Lips tell nothing in a face that is the first number of pixels high, and all that they can
    from the second."""

    readable_detail: tuple[float, float] = (0.15, 0.35)
    """The same for the contrast at the mouth, which a mask hides, as a share of the eyes'."""

    readable_decibels: tuple[float, float] = (3.0, 18.0)
    """The same for how far loud speech stands above its quiet moments, which babble or music
    fills."""

    still_mouth: float = 0.25
    """A mouth is at rest where it moves by under this many pixels a step, in a face that is 40
    pixels high, and surely so at half of that."""

    still_share: float = 0.35
    """It must also move by under this share of what it does at its liveliest."""

    longest_delay: float = 1.8
    """The sound may be this many seconds early or late. That allows for a fault of 1.5 seconds in a
    recording that was already a little out of step."""

    delay_cost: float = 15.0
    """Each second by which the sound is taken to be out of step costs this much. Tuned."""

    highest_delay_cost: float = 5.0
    """No delay costs more than this, since a file that is badly out of step may be so by any
    amount."""

    shortest_corrected_delay: float = 0.35
    """Sound that is out of step by at least this many seconds is moved to the picture's clock."""

    # Giving speech to a face, or to nobody

    unseen_speaker_cost: float = 3.0
    """It costs this much to say that a clip has a speaker who is none of its faces. Tuned."""

    least_support: float = 2.0
    """Speech is divided between a face and an unseen speaker only if the face's lips give this much
    evidence for its part. Otherwise nothing shows which of two voices is the face's."""

    lesser_face_cost: float = 2.0
    """It costs this much to say that a face speaks, for each halving of its prominence, which is
    its size times the time for which it is seen."""

    hidden_step_cost: float = 0.04
    """Each step of speech costs this much if its speaker is out of the picture while another face
    is in it."""

    still_step_cost: float = 0.15
    """It costs this much if its speaker's mouth is at rest."""

    change_cost: float = 3.0
    """Each change of speaker costs this much. Tuned."""

    pause_discount: float = 0.25
    """A change of speaker costs this share less in a pause."""

    cut_discount: float = 0.7
    """It costs up to this share less where one face gives way to another in the picture."""

    proposal_share: float = 0.5
    """The lips first propose turns with changes at this share of their cost. The sound of the
    voices then confirms or removes them."""

    doubt_below: float = 0.5
    """A few seconds of speech whose lips give less evidence than this are tried as another's."""

    least_speech: float = 1.2
    """Someone who speaks for fewer seconds than this is not told apart from the other speakers.
    Tuned."""

    edge_voice_weight: float = 0.06
    """In placing the edges of turns, each frame's likeness to a voice counts this much. Tuned."""

    same_voice: float = 1.1
    """Two speakers are taken to sound different if the frames of one are likelier by more than this
    to have their own voice than the other's. Tuned."""

    voice_weight: float = 0.07
    """Each frame's excess over that, or shortfall, counts this much. Tuned."""

    most_voice_evidence: float = 3.0
    """A voice of their own pays for a speaker's changes, and counts at most this much beyond that,
    since one person also sounds different in another room or over music. Tuned."""

    same_voice_cost: float = 2.5
    """It costs at most this much to say that two speakers who sound alike are two. Tuned."""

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
