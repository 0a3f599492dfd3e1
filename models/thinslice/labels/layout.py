"""How a table was read, for a person to check before its labels are used."""

from typing import Literal

from pydantic import BaseModel, Field

from thinslice.labels.problems import Answer, LabelProblem

ScaleOrigin = Literal["given", "heading", "remembered", "default", "instrument", "words"]


class ColumnUse(BaseModel):
    """What a column became, or in a long table one of the names in its trait column."""

    heading: str = Field(description="As written. It is the key to use in `columns`.")
    other_headings: list[str] = Field(
        default=[], description="Its text in the header's other rows."
    )
    becomes: str | None = Field(
        default=None, description="A value of `columns`, or null if not read."
    )
    reversed: bool = Field(default=False, description="Whether it is reverse-coded.")
    scale: str | None = Field(default=None, description="Its own range, if it has one.")
    rater: str | None = Field(default=None, description="The rater whose column this is.")
    video: str | None = Field(default=None, description="The video whose column this is.")
    note: str | None = Field(
        default=None, description="Why it isn't read, if it looks as if it should be."
    )
    examples: list[str] = Field(default=[], description="Its first few different cells.")


class TableLayout(BaseModel):
    """How a label table was read, or how far it was understood before it was refused."""

    header_rows: list[int] = Field(
        default=[], description="As a spreadsheet numbers them; none in JSON."
    )
    columns: list[ColumnUse] = []
    trait_names: list[ColumnUse] = Field(
        default=[], description="The names in a long table's trait column."
    )
    scale: str | None = Field(
        default=None,
        description="The range that was mapped to 0-1, such as 1-5. Null if columns differ.",
    )
    scale_from: ScaleOrigin | None = None
    likert: list[str] = Field(default=[], description="The scale's answers in words, lowest first.")
    instrument: str | None = Field(
        default=None, description="TIPI or BFI-10, if items were scored."
    )
    rows: int = Field(default=0, description="Rows below the header.")
    videos: int = Field(default=0, description="Videos that have a row.")
    raters: int = Field(default=0, description="Different raters who gave a label.")
    notes: list[str] = Field(default=[], description="What was left out or assumed. Show these.")
    problems: list[LabelProblem] = Field(
        default=[], description="Why the table is refused, if it is."
    )
    proposal: Answer | None = Field(
        default=None,
        description="The likeliest answers to all the questions. A person should check it.",
    )
