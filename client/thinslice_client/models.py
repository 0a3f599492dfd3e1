# ruff: noqa: E501, RUF012
"""What the service sends. scripts/generate_reference.py writes this file from openapi.yaml."""

from __future__ import annotations

from typing import Any

from pydantic import AwareDatetime, ConfigDict, Field

from thinslice_client._model import WireModel


class ActiveModel(WireModel):
    id: str


class ActiveVersion(WireModel):
    version: int


class AffectedDomain(WireModel):
    """What an erasure takes from one domain."""

    name: str
    clips: list[str]
    """Their file names. Empty if it only learnt from them."""

    versions: list[int]
    """These are removed, and the active one is refitted."""

    stops: bool
    """Whether too few clips are left, so that it stops answering."""


class Answer(WireModel):
    """One answer to a question. Send the table again with its `columns` added, and its `scale`."""

    text: str
    columns: dict[str, str] | None = None
    scale: str | None = None


class BatchItem(WireModel):
    domain: str | None = None
    """Score with this domain's active version."""

    version: int | None = None
    """Score with this version of it instead."""

    subject: str | None = None
    """The person whom the clip shows."""

    reference: str | None = None
    """Your own id for the video."""

    profile: str = "auto"
    """Whether a clip counts toward its subject's profile. `auto`: if it shows one person. Such as `auto`, `always`, `never`."""

    allow_erased: bool | None = None
    """Whether to score a person who was erased. By default a single request does, and an item of a batch follows its batch."""

    source: str
    """An `s3://`, `file://` or `https://` address in an allowed folder."""

    idempotency_key: str | None = None
    """As the header of a single request."""


class Change(WireModel):
    """What has changed. Read the profiles for what they are now."""

    id: str
    """Also a `cursor` for the entries after this one."""

    type: str
    """Such as `subject.updated`, `subject.erased`, `domain.activated`, `domain.deleted`, `model.activated`."""

    created_at: AwareDatetime
    subject: str | None
    """For `subject.updated`, until the person is erased."""

    uid: str | None
    """For `subject.updated` and `subject.erased`."""

    domain: str | None
    """For `domain.activated` and `domain.deleted`."""

    version: int | None
    """For `domain.activated`. Null when an erasure has left it without one."""

    model: str | None
    """The base model's id, for an activation."""


class ChangeEvent(WireModel):
    type: str
    """Such as `subject.updated`, `subject.erased`, `domain.activated`, `domain.deleted`, `model.activated`."""

    timestamp: AwareDatetime
    data: Change


class ChangePage(WireModel):
    items: list[Change]
    """The oldest first."""

    next_cursor: str
    """Keep it, and pass it as `cursor` for what follows."""

    has_more: bool
    """Whether more entries are waiting already."""


class ChoiceAgreement(WireModel):
    """How often the clip that a rater chose has the higher score. Chance is 0.5."""

    choices: int
    """The comparisons that it is measured on. Ties are left out."""

    share: float
    interval: list[float]
    """At 95% confidence."""


class ClipError(WireModel):
    """One labelled clip, scored by a fit that left its person out. Each map is by trait."""

    name: str
    held_out: bool
    labels: dict[str, float]
    before: dict[str, float]
    """The base model's scores."""

    after: dict[str, float]
    error: float
    """The mean distance of `after` from the labels."""

    worst_trait: str | None = None
    """Whose label stands most apart."""

    worst_error: float | None = None
    """How far that label's error is from the trait's median error."""

    suspect: bool
    """Whether that label is so far off that it may be a mistake."""


class ClipToLabel(WireModel):
    prediction: str
    filename: str
    reference: str | None
    subject: str | None


class ColumnUse(WireModel):
    """What a column became, or in a long table one of the names in its trait column."""

    heading: str
    """As written. It is the key to use in `columns`."""

    other_headings: list[str] = []
    """Its text in the header's other rows."""

    becomes: str | None = None
    """A value of `columns`, or null if not read."""

    reversed: bool = False
    """Whether it is reverse-coded."""

    scale: str | None = None
    """Its own range, if it has one."""

    rater: str | None = None
    """The rater whose column this is."""

    video: str | None = None
    """The video whose column this is."""

    note: str | None = None
    """Why it isn't read, if it looks as if it should be."""

    examples: list[str] = []
    """Its first few different cells."""


class Comparisons(WireModel):
    """One trait's comparisons, among the clips that shaped the version."""

    count: int
    ties: int
    clips: int
    groups: int
    """Sets of clips that no comparison joins. 1 is best."""

    agreement: ChoiceAgreement | None
    """With each clip scored by a fit that saw none of its person's comparisons."""

    scale: str
    """How the scale of the scores was set."""

    summary: str


class Coverage(WireModel):
    """How much of the catalogue a model covers. Running the backfills again fills the gaps."""

    profiles: int
    """Subjects who have a profile on this model."""

    profiles_missing: int
    """Subjects whose clips were all scored by models with another `label_set`."""

    clips_missing: int
    """Counted clips that only other models have scored."""


class Deletion(WireModel):
    """No request can read what was deleted. It is `done` once it has left the disks too."""

    id: str
    status: str
    """Such as `pending`, `done`."""


class EmbeddingShift(WireModel):
    distance: float
    """Mahalanobis distance between the means, less what chance would give."""

    p_value: float
    drifted: bool


class ErasurePreview(WireModel):
    """What erasing a person would take, besides their profile."""

    predictions: int
    """With the copies of their files that name nobody."""

    domains: list[AffectedDomain]
    files: list[str]
    """The SHA-256 of each file, to find your own copies by."""


class Erasures(WireModel):
    """When each was last erased. The others are left out."""

    subjects: dict[str, AwareDatetime]
    predictions: dict[str, AwareDatetime]
    """Copies of an erased person's files."""


class ErasuresLookup(WireModel):
    subjects: list[str] = []
    predictions: list[str] = []
    """Ids of predictions that named no subject."""


class FaceSighting(WireModel):
    time: float
    box: list[float]
    """Left, top, right and bottom, as shares of the upright frame."""


class Fault(WireModel):
    """One thing that is wrong with a request or a label table."""

    message: str
    row: int | None = None
    """The table's row, as a spreadsheet numbers it."""

    column: str | None = None
    """The table's column."""

    field: str | None = None
    """The parameter or form field."""

    code: str | None = None
    """The kind of fault in labels."""

    question: str | None = None
    """The message without its `answers`."""

    answers: list[Answer] = Field(default=[], validate_default=True)
    """If it is a question: what to send for each, the likeliest first."""


class FoundSubject(WireModel):
    id: str
    has_profile: bool
    predictions: int
    domain_clips: int


class FoundSubjectPage(WireModel):
    next_cursor: str | None
    """Pass as `cursor` for more. Null on the last page."""

    items: list[FoundSubject]
    """In the order of their ids."""


class KeyRights(WireModel):
    fingerprint: str | None
    """As logs name the key. Null if there are no keys."""

    scopes: list[str]


class LabelProblem(WireModel):
    """One reason for refusing a table. A question has `answers`, with the likeliest first."""

    row: int | None
    column: str | None
    message: str
    code: str = "unreadable"
    """Such as `which_trait`, `which_direction`, `which_column`, `which_video`, `which_person`, `which_rows`, `which_scale`, `outside_scale`, `invalid_value`, `unknown_video`, `no_row`, `duplicate`, `unreadable`."""

    question: str | None = None
    answers: list[Answer] = Field(default=[], validate_default=True)


class Liveness(WireModel):
    status: str = "alive"


class Lookup(WireModel):
    domain: str | None = None
    """Leave out for the base model."""

    version: int | None = None
    """The domain's. By default its active one."""

    model: str | None = None
    """A base model's id. By default the active one."""

    include: list[str] = []
    """Further parts of each profile."""

    ids: list[str]


class Measures(WireModel):
    """
    One window of the clip, measured on the scored person's own speech and face. A measure is
    null if the window holds nothing to take it from. The scores don't depend on them.
    """

    start: float
    """Seconds on the picture's timeline."""

    end: float
    speech_seconds: float | None = None
    """How long they speak, with pauses of up to 2 seconds."""

    words_per_minute: float | None = None
    """Recognised words in each minute of that time."""

    loudness_peaks_per_second: float | None = None
    """About the syllables in each second."""

    pauses_per_minute: float | None = None
    """Stretches of over 0.3 seconds with no voicing."""

    pitch_hz: float | None = None
    """The median fundamental frequency."""

    pitch_range_semitones: float | None = None
    """From its 20th to its 80th percentile."""

    loudness_variation: float | None = None
    """The standard deviation of loudness over its mean."""

    voiced_share: float | None = None
    """The share of the speech that has a pitch."""

    face_share: float | None = None
    """The share of the window in which the face is measured."""

    face_size: float | None = None
    """The face's median height, in frame heights."""

    facing_share: float | None = None
    """The share of that time in which it faces the camera."""

    head_speed: float | None = None
    """The head's mean speed, in face heights a second."""

    head_roll_spread: float | None = None
    """The standard deviation of its tilt, in degrees."""


class Modality(WireModel):
    used: bool


class Model(WireModel):
    """A base model that a worker has been started with."""

    id: str
    state: str
    """A `staged` model becomes `active` once every domain has been refitted on it. Such as `staged`, `active`, `retired`."""

    serving: bool
    """Whether it takes new jobs."""

    workers: int
    """How many live workers have it."""

    label_set: str
    """Clips pool in a profile across models that share this."""

    terms: str
    """What the model, and each domain adapted from it, is fit for."""

    domains_pending: list[str]
    """Those that it has yet to be refitted for."""

    domains_failed: list[str]
    """Those whose refit failed or was canceled."""

    coverage: Coverage


class ModelCard(WireModel):
    """The base model's card. Its other keys are whatever `thinslice evaluate` wrote."""

    id: str
    terms: str
    """What the model, and each domain adapted from it, is fit for."""

    vector: str
    """`neutral` if profiles' vectors leave out the difference between the perceived genders. `unaudited` if the model was trained with no such column, so they may reveal it. Such as `neutral`, `unaudited`."""


class ModelList(WireModel):
    items: list[Model]


class ModelUsed(WireModel):
    """What gave the scores. Until there are any, only what the request named is set."""

    id: str | None = None
    domain: str | None = None
    version: int | None = None
    """The domain's version."""

    device: str | None = None
    runtime: str | None = None


class Move(WireModel):
    """What the version does to one trait's scores, over the domain's clips."""

    mean: float
    """Their mean change from the base model's."""

    spread: float
    """Their standard deviation, over the base model's."""


class Notice(WireModel):
    code: str
    """Such as `no_face`, `few_faces`, `multiple_faces`, `multiple_speakers`, `other_voice`, `speaker_unsure`, `still_picture`, `no_speech`, `little_speech`, `not_english`, `short_clip`, `damaged_video`, `trait_not_learned`."""

    message: str


class OtherTurn(WireModel):
    start: float
    """Seconds on the picture's timeline."""

    end: float
    on_screen: bool
    """Whether its speaker is one of the other faces."""


class OutlyingRater(WireModel):
    rater: str
    ratings: int
    """Their ratings of a clip and trait that others rated too."""

    correlation: float
    """Of their ratings with the others'."""

    correlation_among_others: float


class Period(WireModel):
    clips: int
    """How many were compared: one for each person."""

    start: AwareDatetime | None
    end: AwareDatetime | None


class ProblemDetails(WireModel):
    """RFC 9457 problem details."""

    type: str = "about:blank"
    title: str
    status: int
    code: str
    """Stable: branch on this. Such as `malformed_body`, `bad_request`, `unauthorized`, `insufficient_scope`, `foreign_host`, `foreign_origin`, `source_not_allowed`, `unknown_prediction`, `unknown_job`, `unknown_domain`, `unknown_version`, `unknown_clip`, `unknown_model`, `unknown_subject`, `unknown_deletion`, `unknown_webhook`, `not_found`, `method_not_allowed`, `upload_stalled`, `domain_exists`, `domain_not_ready`, `profile_unavailable`, `version_outdated`, `job_finished`, `prediction_canceled`, `prediction_deleted`, `cursor_expired`, `subject_erased`, `domain_changed`, `file_too_large`, `too_long`, `too_many_pixels`, `too_many_clips`, `labels_too_large`, `archive_too_large`, `body_too_large`, `unsupported_media_type`, `invalid_request`, `idempotency_key_reused`, `source_missing`, `source_denied`, `empty_file`, `not_a_video`, `no_video_track`, `unsupported_format`, `truncated`, `undecodable`, `decoder_failed`, `nobody_there`, `video_missing`, `worker_lost`, `invalid_labels`, `invalid_columns`, `invalid_traits`, `invalid_archive`, `invalid_scale`, `invalid_method`, `too_few_clips`, `duplicate_video`, `unknown_source`, `unlabelled_source`, `queue_full`, `internal_error`, `not_ready`, `database_unavailable`, `storage_unavailable`, `source_unavailable`, `disk_full`."""

    detail: str
    """What went wrong, and what to do about it."""

    errors: list[Fault] = Field(default=[], validate_default=True)


class ProfileModel(WireModel):
    """The base model and the domain's version that the scores are given on."""

    id: str
    domain: str | None
    version: int | None


class ProfileReason(WireModel):
    """Why a clip counts toward its subject's profile, or stays out."""

    code: str
    """Such as `shows_subject`, `always`, `never`, `no_subject`, `no_face`, `still_picture`, `multiple_speakers`, `speaker_unsure`, `multiple_faces`, `other_voice`."""

    message: str


class Ranking(WireModel):
    """Whether the scores put people in the raters' order, as a mean over the Big Five."""

    before: float
    """The base model's Spearman correlation with the labels."""

    after: float
    """This version's."""

    verdict: str
    """Such as `better`, `worse`, `no_clear_change`."""

    summary: str


class Readiness(WireModel):
    """The model, device and runtime are this process's worker's, or else the newest worker's."""

    status: str = "ready"
    model: str
    device: str
    runtime: str
    workers: int
    key_required: bool


class ScoreShift(WireModel):
    recent: float
    """The mean of the base model's scores."""

    reference: float
    recent_deviation: float
    """Their standard deviation."""

    reference_deviation: float
    shift: float
    """The change of the mean, in standard deviations."""

    p_value: float
    drifted: bool


class ServiceLimits(WireModel):
    max_upload_bytes: int
    max_seconds: float
    max_pixels: int
    max_table_bytes: int
    min_domain_clips: int
    max_domain_clips: int
    max_queue: int
    max_batch_queue: int
    alignment_seconds: float
    prediction_seconds: float | None
    change_seconds: float


class SetAside(WireModel):
    name: str
    reason: str


class ShareShift(WireModel):
    name: str
    recent: float
    """The share of clips that have it."""

    reference: float
    p_value: float
    drifted: bool


class ShiftTests(WireModel):
    """Two-sample tests of the clips against the training clips, for each embedding dimension."""

    detected: bool
    people: int
    dimensions: int
    t_test: int
    """How many dimensions differ by the t test."""

    ks_test: int
    """How many differ by the Kolmogorov-Smirnov test."""

    shifted: list[int]
    p_value: float


class Similarity(WireModel):
    source: str
    kind: str
    """Such as `topic`, `domain`, `trait`."""

    trait: str | None = None
    """Which of its traits, for an own trait."""

    cosine: float
    """From -1 to 1: how far it pulls the way the labels do."""

    weight: float
    """Its share of what was taken from sources, or 0."""


class SuggestedClip(WireModel):
    filename: str
    gain: float
    """The share of the remaining uncertainty that its labels should remove, once those before it are labelled."""


class SuggestedPair(WireModel):
    left: str
    right: str
    trait: str


class Suggestions(WireModel):
    version: int
    items: list[SuggestedClip]
    """In the order in which to label them."""

    pairs: list[SuggestedPair]
    """The pairs to compare next, in order."""


class TableLayout(WireModel):
    """How a label table was read, or how far it was understood before it was refused."""

    header_rows: list[int] = []
    """As a spreadsheet numbers them; none in JSON."""

    columns: list[ColumnUse] = Field(default=[], validate_default=True)
    trait_names: list[ColumnUse] = Field(default=[], validate_default=True)
    """The names in a long table's trait column."""

    scale: str | None = None
    """The range that was mapped to 0-1, such as 1-5. Null if columns differ."""

    scale_from: str | None = None
    likert: list[str] = []
    """The scale's answers in words, lowest first."""

    instrument: str | None = None
    """TIPI or BFI-10, if items were scored."""

    rows: int = 0
    """Rows below the header."""

    videos: int = 0
    """Videos that have a row."""

    raters: int = 0
    """Different raters who gave a label."""

    notes: list[str] = []
    """What was left out or assumed. Show these."""

    problems: list[LabelProblem] = Field(default=[], validate_default=True)
    """Why the table is refused, if it is."""

    proposal: Answer | None = None
    """The likeliest answers to all the questions. A person should check it."""


class Trait(WireModel):
    score: float
    """From 0 to 1."""

    low: float
    """The lower end of a 90% interval."""

    high: float
    percentile: int
    """Of `score`, among the labels of the training clips or of the domain's."""

    percentile_low: int
    """The percentile of `low`."""

    percentile_high: int
    score_percentile: int | None = None
    """Of `score`, among the same clips' scores, which vary less than labels. Null in results from before release 0.3, whose `percentile` means this."""


class TraitAgreement(WireModel):
    clips: int
    """Clips with two or more ratings of this trait."""

    icc: float | None
    """ICC(1,1): how far single raters agree. 0 is chance."""

    reliability: float | None
    """ICC(1,k): the same for the clips' means."""

    icc_interval: list[float] | None = None
    """At 95% confidence."""

    reliability_interval: list[float] | None = None
    """The same."""

    within_sd: float
    """The standard deviation of ratings of one clip, on 0-1."""

    rater_sd: float
    """The same with each rater's own bias taken out."""

    best_accuracy: float
    """What a perfect model would score against the means."""

    best_correlation: float | None
    """And how it would correlate with them."""


class TraitError(WireModel):
    """One trait's labels against scores that were fitted without them."""

    clips: int
    before: float | None
    """The base model's mean absolute error. Null for a trait of the domain's own."""

    after: float | None
    """This version's."""

    ranking_before: float | None = None
    """Spearman's correlation."""

    ranking_after: float | None = None
    constant: float | None = None
    """The mean absolute error of giving everyone the mean label."""

    correlation: float | None = None
    """This version's Pearson r."""

    correlation_interval: list[float] | None = None
    """At 95% confidence."""


class TraitValues(WireModel):
    """A domain's own traits follow the Big Five."""

    model_config = ConfigDict(
        extra="allow",
    )
    __annotations__ = {
        "__pydantic_extra__": dict[str, float | None],
    }
    openness: float | None
    conscientiousness: float | None
    extraversion: float | None
    agreeableness: float | None
    neuroticism: float | None


class Traits(WireModel):
    """The Big Five, and under their own names any further traits that the domain has learned."""

    model_config = ConfigDict(
        extra="allow",
    )
    __annotations__ = {
        "__pydantic_extra__": dict[str, Trait],
    }
    openness: Trait
    conscientiousness: Trait
    extraversion: Trait
    agreeableness: Trait
    neuroticism: Trait
    """High means more neurotic."""


class Turn(WireModel):
    start: float
    """Seconds on the picture's timeline."""

    end: float


class WebhookEndpoint(WireModel):
    id: str
    """As logs name the endpoint."""

    host: str
    """The rest of its URL is not shown, as it may hold a secret."""

    state: str
    """It is stopped once it answers 410. Such as `active`, `stopped`."""

    stopped_at: AwareDatetime | None
    """Events since then were not sent."""


class WebhookEndpoints(WireModel):
    items: list[WebhookEndpoint]
    """In the order of THINSLICE_WEBHOOK_URLS."""


class Word(WireModel):
    text: str
    start: float
    """Seconds on the picture's timeline."""

    end: float
    box: list[float] | None


class Agreement(WireModel):
    """Raters' agreement. Correlations are null where there is too little to measure them on."""

    raters: int
    raters_per_clip: float
    """The mean over labelled clips."""

    icc: float | None
    """The mean over the traits."""

    reliability: float | None
    """The mean over the traits."""

    best_accuracy: float
    """The mean over the traits."""

    traits: dict[str, TraitAgreement]
    outlying_raters: list[OutlyingRater]
    """Those who disagree with all the others. Their ratings still count."""


class Alignment(WireModel):
    words: list[Word]
    """The scored person's words, and nobody else's."""

    faces: list[FaceSighting]
    """Where the followed face was seen."""


class Batch(WireModel):
    items: list[BatchItem]
    allow_erased: bool = False
    """Score clips of people who were erased. Without it they get `subject_erased`."""


class Contributions(WireModel):
    """The base model's scores minus its scores without each modality. Null for an unused one."""

    face: TraitValues | None = None
    scene: TraitValues | None = None
    voice: TraitValues | None = None
    words: TraitValues | None = None


class DomainVideo(WireModel):
    filename: str
    subject: str | None
    labels: TraitValues | None
    """The raters' means, from 0 to 1."""

    raters: int
    """How many gave it a label."""

    comparisons: int
    """How many it is in."""

    split: str | None
    """`test` if it is held out of the fit."""

    set_aside: str | None
    """Why it couldn't be used, if it couldn't."""


class DriftComparison(WireModel):
    clips: int
    """How many clips the reference has."""

    drifted: bool
    """Whether any of the parts below has drifted."""

    scores: dict[str, ScoreShift]
    embedding: EmbeddingShift | None
    """Null if too few embeddings were kept."""

    languages: list[ShareShift]
    """Empty if the reference records none."""

    warnings: list[ShareShift]


class Holdout(WireModel):
    """Measured on the labelled clips marked `test`, which had no part in the fit."""

    clips: int
    errors: dict[str, TraitError]
    ranking: Ranking | None
    comparisons: dict[str, ChoiceAgreement] = Field(default={}, validate_default=True)
    """By trait, over the comparisons that include a `test` clip."""

    coverage: float
    """The share of their labels inside the 90% interval."""

    summary: str


class Job(WireModel):
    """Background work. A prediction's job has the prediction's id."""

    id: str
    kind: str
    """What a job does. Such as `prediction`, `domain`."""

    status: str
    """Such as `queued`, `running`, `succeeded`, `failed`, `canceled`."""

    reason: str
    """Why a job was started: on request, or as an automatic refit. Such as `requested`, `model_changed`, `subject_erased`, `source_deleted`."""

    progress: float
    """From 0 to 1."""

    stage: str
    """Such as `waiting`, `encoding`, `fitting`, `finished`."""

    clips_done: int
    clips_total: int
    domain: str | None
    version: int | None
    """The domain's version that was fitted or used."""

    waiting_reason: str | None = None
    """Why a source can't be read, while the job waits to try again."""

    error: ProblemDetails | None
    created_at: AwareDatetime
    finished_at: AwareDatetime | None


class LabelPreview(WireModel):
    """Labels that would be refused have `problems`, and no `videos`."""

    table: TableLayout | None
    """How the table was read, if one was sent."""

    problems: list[Fault] = Field(default=[], validate_default=True)
    """The `errors` that an edit would get."""

    videos: list[DomainVideo] = Field(default=[], validate_default=True)
    """As an edit would store them."""

    agreement: Agreement | None = None
    targets: list[str]
    """The values that `columns` may give a heading."""


class Modalities(WireModel):
    face: Modality
    scene: Modality
    voice: Modality
    words: Modality


class OwnTraitResult(WireModel):
    """What became of a trait that the domain declared. Its figures are in `errors`."""

    verdict: str
    """A trait that is `unlabelled` has too few labels to be fitted. Such as `learned`, `no_better_than_constant`, `unlabelled`."""

    summary: str
    similarity: list[Similarity] = Field(default=[], validate_default=True)
    """The traits that it could borrow from, the most similar first."""


class ReportClips(WireModel):
    used: list[str]
    """The clips that shaped the version, labelled or not."""

    labelled: int
    people: int
    set_aside: list[SetAside]
    held_out: list[str] = []
    """The clips marked `test`."""


class ScoredVideo(WireModel):
    filename: str
    subject: str | None
    labels: TraitValues | None
    """The raters' means, from 0 to 1."""

    raters: int
    """How many gave it a label."""

    comparisons: int
    """How many it is in."""

    split: str | None
    """`test` if it is held out of the fit."""

    set_aside: str | None
    """Why it couldn't be used, if it couldn't."""

    base_scores: TraitValues | None
    """The base model's."""

    scores: TraitValues | None
    """This version's, which has seen the labels."""

    error: float | None
    """Its mean error under a fit that left it out."""


class Segment(WireModel):
    """One window of the clip, scored alone."""

    start: float
    """Seconds on the picture's timeline."""

    end: float
    traits: Traits
    modalities: Modalities


class Speaker(WireModel):
    """Whose face was followed and why, and who speaks when. `alignment` has their boxes."""

    reason: str
    """Such as `only_face`, `living_face`, `lips_match`, `speaks_longest`, `largest_face`."""

    faces: int
    """How many people were seen, alive or in pictures."""

    living_faces: int
    turns: list[Turn] | None = None
    """When this person speaks. Null in results from before release 0.3."""

    other_turns: list[OtherTurn] | None = None
    """When others speak. That speech was left out."""

    sound_delay: float | None = None
    """Seconds by which the sound is later than the lips; negative if it is earlier. All times have been corrected for it. It is 0 unless the sound is plainly out of step."""


class Subject(WireModel):
    """A person's profile over all their counted clips, whichever domain those were posted to."""

    id: str
    uid: str
    """A random id, by which the change feed names an erased person."""

    model: ProfileModel
    current: bool
    """Whether that is the active base model and version. It is, unless the request named another or one was activated during an export."""

    clips: int
    """How many different files it pools."""

    other_model_clips: int
    """How many of those another base model scored, which has the same `label_set`."""

    estimated_clips: int
    """How many have only an estimate of this version's scores, and wider intervals."""

    traits: Traits
    vector: list[float]
    """The scores, centred and whitened for distances and cosines, and shrunk toward zero where clips are few or thin. Compare only vectors with the same `model`."""

    embedding: list[float] | None = None
    """With `include=embedding`: the mean over the clips that kept this base model's. Unlike `vector`, it reveals how the person looks and sounds."""

    updated_at: AwareDatetime
    """When its clips, version or base model last changed."""

    release: str
    """The release of thinslice that made the profile."""

    runtime: str | None
    """What ran the encoders for its clips, with spaces between several. Null if they were all scored before release 0.3."""

    others: list[Any] | None = None
    """Always empty. Name a `model` to get its profile."""


class SubjectPage(WireModel):
    next_cursor: str | None
    """Pass as `cursor` for more. Null on the last page."""

    items: list[Subject]
    unavailable: int
    """How many subjects this page passes over, who have counted clips, but none that counts on this model."""


class DomainEvent(WireModel):
    type: str
    """Such as `domain.succeeded`, `domain.failed`, `domain.canceled`."""

    timestamp: AwareDatetime
    data: Job


class DomainSummary(WireModel):
    """Its clips, traits, scale, sources and method are those that the next edit builds on."""

    clips: int
    labelled: int
    """Clips with a rating or a comparison, but for `test` ones."""

    comparisons: int
    traits: list[str]
    """Its own, beside the Big Five."""

    scale: str | None
    """The range on which a correction's labels are read."""

    sources: list[str]
    """The domains that it learns from."""

    method: str
    name: str
    state: str
    """
    `ready` takes predictions, and `pending` waits for a job.

    `inactive` waits for one of its versions to be activated, and `failed` for a request. Such as `ready`, `pending`, `inactive`, `failed`.
    """

    active_version: int | None
    newest_version: int | None
    """The last one that a request made."""

    job: Job
    """The job that this request started, or else the latest."""

    etag: str
    """Send it as `If-Match` to edit only what you have seen."""

    created_at: AwareDatetime


class Drift(WireModel):
    model: ProfileModel
    all_clips: bool
    """False if it covers only clips posted to the domain."""

    drifted: bool
    """By `earlier`, or by `fitted` where that is null."""

    label_clips: bool
    """Whether it is worth labelling some recent clips."""

    advice: str
    suggestions: list[ClipToLabel]
    """The recent clips to start with."""

    recent_period: Period
    earlier_period: Period
    earlier: DriftComparison | None
    """With the clips before the recent ones. Null if either are fewer than 20."""

    fitted: DriftComparison | None
    """With the clips of the domain's active version, or else those of the model."""


class LookupResult(WireModel):
    items: list[Subject]
    """In the order asked."""

    missing: list[str]
    """The ids with no profile."""

    unavailable: int
    """How many of the missing have counted clips, but none that counts on this model."""


class Prediction(WireModel):
    id: str
    status: str
    """Such as `queued`, `running`, `succeeded`, `failed`, `canceled`."""

    subject: str | None
    reference: str | None = None
    filename: str
    sha256: str | None = None
    """Of the video's file. Null until a source has been read."""

    model: ModelUsed
    release: str | None = None
    """The release of thinslice that scored it, from 0.3 on."""

    traits: Traits | None = None
    modalities: Modalities | None = None
    warnings: list[Notice] = Field(default=[], validate_default=True)
    language: str | None = None
    """The ISO 639-1 code of the speech."""

    speaker: Speaker | None = None
    """Null if no face was followed."""

    in_profile: bool | None = None
    """Whether it counts toward its subject's profile. Null until it is scored."""

    profile_reason: ProfileReason | None = None
    waiting_reason: str | None = None
    """Why a source can't be read, while the job waits to try again."""

    error: ProblemDetails | None = None
    duration: float | None = None
    """The video's length in seconds."""

    timings: dict[str, float] = {}
    """Seconds in each stage. Stages overlap."""

    contributions: Contributions | None = None
    """With `include=contributions`."""

    alignment: Alignment | None = None
    """With `include=alignment`, until it expires."""

    segments: list[Segment] | None = None
    """With `include=segments`."""

    embedding: list[float] | None = None
    """With `include=embedding`, if it was kept: the base model's vector for the clip. It reveals how the person looks and sounds."""

    measures: list[Measures] | None = None
    """With `include=measures`."""

    created_at: AwareDatetime
    finished_at: AwareDatetime | None


class PredictionEvent(WireModel):
    type: str
    """Such as `prediction.succeeded`, `prediction.failed`, `prediction.canceled`."""

    timestamp: AwareDatetime
    data: Prediction


class PredictionPage(WireModel):
    next_cursor: str | None
    """Pass as `cursor` for more. Null on the last page."""

    items: list[Prediction]


class Report(WireModel):
    """What a version was fitted on, and how well it does. Older versions lack some fields."""

    format: int = 1
    model_id: str
    terms: str
    """The base model's terms, which the version inherits."""

    method: str
    """`base` where the clips gave no reason to adapt."""

    adapted: bool
    summary: str
    effect: str | None = None
    """Which way the scores moved, in words."""

    next_step: str | None = None
    notes: list[str]
    turned_round: list[str] = []
    """Traits whose labels fall as the base model's scores rise."""

    clips: ReportClips
    errors: dict[str, TraitError] | None
    """By trait. Null with no labels."""

    ranking: Ranking | None = None
    own_traits: dict[str, OwnTraitResult] = Field(default={}, validate_default=True)
    """By declared trait."""

    comparisons: dict[str, Comparisons] = Field(default={}, validate_default=True)
    """By compared trait."""

    agreement: Agreement | None = None
    """Null with one rater a clip."""

    holdout: Holdout | None = None
    clip_errors: list[ClipError] = Field(default=[], validate_default=True)
    """Suspect clips first, and then by `worst_error`."""

    moves: dict[str, Move] | None = None
    """If the Big Five changed."""

    similarity: list[Similarity]
    """The most similar source first."""

    similarity_summary: str | None = None
    shift: ShiftTests | None
    strength: dict[str, float]
    intervals: dict[str, float]
    """Each trait's 90% half-width."""


class Version(WireModel):
    version: int
    active: bool
    model_id: str
    usable: bool
    """Whether it was fitted on the current base model."""

    reason: str
    """Why a job was started: on request, or as an automatic refit. Such as `requested`, `model_changed`, `subject_erased`, `source_deleted`."""

    refit_of: int | None
    """The version that it repeats on another base model."""

    created_at: AwareDatetime
    report: Report


class VersionDetail(WireModel):
    """A version with the clips and labels that it was fitted on."""

    version: int
    active: bool
    model_id: str
    usable: bool
    """Whether it was fitted on the current base model."""

    reason: str
    """Why a job was started: on request, or as an automatic refit. Such as `requested`, `model_changed`, `subject_erased`, `source_deleted`."""

    refit_of: int | None
    """The version that it repeats on another base model."""

    created_at: AwareDatetime
    report: Report
    clips: int
    labelled: int
    """Clips with a rating or a comparison, but for `test` ones."""

    comparisons: int
    traits: list[str]
    """Its own, beside the Big Five."""

    scale: str | None
    """The range on which a correction's labels are read."""

    sources: list[str]
    """The domains that it learns from."""

    method: str
    videos: list[ScoredVideo]


class BatchOutcome(WireModel):
    """Either the prediction, or why this item was refused."""

    prediction: Prediction | None
    error: ProblemDetails | None


class BatchResult(WireModel):
    items: list[BatchOutcome]
    """In the order sent."""


class Domain(WireModel):
    """A domain with its versions, and with the clips that the next edit builds on."""

    clips: int
    labelled: int
    """Clips with a rating or a comparison, but for `test` ones."""

    comparisons: int
    traits: list[str]
    """Its own, beside the Big Five."""

    scale: str | None
    """The range on which a correction's labels are read."""

    sources: list[str]
    """The domains that it learns from."""

    method: str
    name: str
    state: str
    """
    `ready` takes predictions, and `pending` waits for a job.

    `inactive` waits for one of its versions to be activated, and `failed` for a request. Such as `ready`, `pending`, `inactive`, `failed`.
    """

    active_version: int | None
    newest_version: int | None
    """The last one that a request made."""

    job: Job
    """The job that this request started, or else the latest."""

    etag: str
    """Send it as `If-Match` to edit only what you have seen."""

    created_at: AwareDatetime
    versions: list[Version]
    """The oldest first."""

    videos: list[DomainVideo]
    used_by: list[str]
    """Domains that would lose versions if it were deleted."""


class DomainPage(WireModel):
    next_cursor: str | None
    """Pass as `cursor` for more. Null on the last page."""

    items: list[DomainSummary]


class EditedDomain(WireModel):
    clips: int
    labelled: int
    """Clips with a rating or a comparison, but for `test` ones."""

    comparisons: int
    traits: list[str]
    """Its own, beside the Big Five."""

    scale: str | None
    """The range on which a correction's labels are read."""

    sources: list[str]
    """The domains that it learns from."""

    method: str
    name: str
    state: str
    """
    `ready` takes predictions, and `pending` waits for a job.

    `inactive` waits for one of its versions to be activated, and `failed` for a request. Such as `ready`, `pending`, `inactive`, `failed`.
    """

    active_version: int | None
    newest_version: int | None
    """The last one that a request made."""

    job: Job
    """The job that this request started, or else the latest."""

    etag: str
    """Send it as `If-Match` to edit only what you have seen."""

    created_at: AwareDatetime
    versions: list[Version]
    """The oldest first."""

    videos: list[DomainVideo]
    used_by: list[str]
    """Domains that would lose versions if it were deleted."""

    table: TableLayout | None
    """How this request's label table was read."""
