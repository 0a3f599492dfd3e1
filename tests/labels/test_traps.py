"""Tables that invite a guess. Each is right as it is, or is asked about and right once answered.

In all of them, a's openness is 4 and b's is 2 on a scale from 1 to 5, and nobody is a subject
unless the test says so.
"""

import json

import pytest

from thinslice.labels import LabelError, read_labels

VIDEOS = ["a.mp4", "b.mp4"]
LOG = "trial_type,trial_index,time_elapsed,subject,video,trait,response"
READ = {
    "buttons that jsPsych counts from 0": f"""{LOG}
        html-button-response,0,1,p,,,0
        video-button-response,1,2,p,a.mp4,openness,3
        video-button-response,2,3,p,b.mp4,openness,1""",
    "jsPsych's sliders after a button": f"""{LOG}
        html-button-response,0,1,p,,,0
        video-slider-response,1,2,p,a.mp4,openness,4
        video-slider-response,2,3,p,b.mp4,openness,2""",
    "a long table whose scores are reverse-coded": """video,trait,score (reversed)
        a,openness,2
        b,openness,4""",
    "a summary from pandas": """,openness,openness,openness
        ,mean,std,count
        video,,,
        a.mp4,4,1.4,2
        b.mp4,2,1,3""",
    "a long summary": """video,trait,mean,sd,median
        a,openness,4,1,5
        b,openness,2,1,1""",
    "the highest trait, named in a cell": """video,trait,openness
        a,Openness,4
        b,Extraversion,2""",
    "a spread beside a video": "trait,a.mp4,a.mp4 (SD),b.mp4\nopenness,4,1,2",
    "a face's box": """video,left,right,openness
        a,1,2,4
        b,2,1,2""",
    "raters who are named as the videos are": """rater,video,openness
        b,a,4
        a,b,2""",
    "two spellings in a long table": """video,trait,score
        a,Openness,4
        b,openness to experience,2""",
    "a model's scores beside the raters'": """video,pred_openness,openness,openness_z
        a,1,4,1
        b,5,2,-1""",
    "a rejected task that alone names a video": """WorkerId,AssignmentStatus,video,Answer.openness
        w,Approved,a,4
        w,Approved,b,2
        x,Rejected,gone,9""",
    "SPSS' labels for no answer": """video,rater,openness
        a,1,4
        a,2,9 - Don't know
        b,1,2""",
}
# A table, and words of the answer that is true of it.
ASKED = {
    "a reversed item under a number": ("video,openness_1,openness_2\na,4,2\nb,2,4", "second is"),
    "a rating and its confidence": ("video,openness_1,openness_2\na,4,5\nb,2,5", "'openness_1'"),
    "the person's own ratings": (
        "video,perspective,openness\na,self,1\na,peer,4\nb,peer,2",
        "'self' don't count",
    ),
    "SPSS' filter": ("video,rater,openness,filter_$\na,1,4,1\na,2,1,0\nb,1,2,1", "'0' don't"),
    "a gold standard among the raters": (
        "video,annotator,openness\na,ann,4\na,GOLD,1\nb,ann,2",
        "don't count",
    ),
    "a mean below a survey's rows": (
        ",a.mp4 [Openness],b.mp4 [Openness]\nann,4,2\nSD,1,1",
        "don't count",
    ),
    "a score and its fit": ("video,trait,score,r2\na,openness,4,1\nb,openness,2,1", "/ score'"),
    "a reference video": (
        "video,anchor,openness\na.mp4,b.mp4,4\nb.mp4,a.mp4,2",
        "It is 'video'",
    ),
    "videos in the headings and in a column": (
        "liked_best,a.mp4 [Openness],b.mp4 [Openness]\nb.mp4,4,2",
        "The headings'",
    ),
    "Microsoft Forms": (
        "ID,Email,Name,Clip,Openness\n1,anonymous,Ann,a,4\n2,anonymous,Ann,b,2",
        "neither",
    ),
    "subjects who rate": ("Subject (rater),video,openness\n1,a,4\n2,b,2", "the rater"),
    "a scale that runs backwards": (
        'video,"Openness (1 = very open, 5 = closed)"\na,2\nb,4',
        "reverse-coded",
    ),
    "raters as letters": ("video,trait,A,B,C\na,openness,3,4,5\nb,openness,1,2,3", "Each is"),
    "raters by name": ("video,openness_ann,openness_bo\na,3,5\nb,1,3", "as it stands"),
    "a trait that was not filled in": (
        "video,trait,score\na,openness,4\nb,openness,2\nb,,5",
        "no ratings",
    ),
    "two waves in one file": ("video,wave,openness\na,1,3\na,2,5\nb,1,2", "another rater's"),
    "ratings listed under each video": (
        json.dumps({"a.mp4": [{"openness": 3}, {"openness": 5}], "b.mp4": [{"openness": 2}]}),
        "another rater's",
    ),
    "raters and their mean": (
        "video,openness_r1,openness_r2,openness_mean\na,3,5,4\nb,1,3,2",
        "raters' own",
    ),
}


def check(text, columns=None):
    table = read_labels(text.encode(), "t", VIDEOS, scale="1-5", columns=columns)
    assert [table.rows[video].labels[0] for video in VIDEOS] == [0.75, 0.25]
    assert (table.traits, table.has_subjects) == (("openness",), False)


@pytest.mark.parametrize("name", READ)
def test_what_has_one_reading_is_read(name):
    check(READ[name])


@pytest.mark.parametrize("name", ASKED)
def test_what_has_two_readings_is_asked_about_once(name):
    text, true = ASKED[name]
    with pytest.raises(LabelError) as caught:
        check(text)
    columns = {}
    for problem in reversed(caught.value.problems):
        chosen = [a for a in problem.answers if any(words in a.text for words in true.split("|"))]
        assert chosen, problem.message
        columns |= chosen[0].columns
    check(text, columns)


def test_videos_may_be_named_as_traits_are():
    text = "left,right,happy,smart\nhappy,sad,left,tie\n"
    table = read_labels(text.encode(), "t", ["happy.mp4", "sad.mp4"], traits=["happy", "smart"])
    choices = [(each.trait, each.winner) for each in table.comparisons]
    assert choices == [("happy", "happy.mp4"), ("smart", None)]
    with pytest.raises(LabelError, match="write `tie`"):
        read_labels(text.replace("tie", "").encode(), "t", None, traits=["happy", "smart"])


def test_a_near_miss_of_a_declared_trait_is_asked_about():
    with pytest.raises(LabelError, match='"Dominance": "dominant"'):
        read_labels(b"video,openness,Dominance\na,1,1\n", "t", None, traits=["dominant"])
