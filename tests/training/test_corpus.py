import os
import pickle
import struct

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from thinslice.core.errors import InputError
from thinslice.core.traits import TRAITS
from thinslice.training.corpus import read_corpus, split_by_source
from thinslice.training.rows import Row


def own(folder, lines, header="video,O,C,E,A,N,source,split"):
    for line in lines:
        (path := folder / line.split(",")[0]).parent.mkdir(exist_ok=True)
        path.write_text(line)
    (folder / "labels.csv").write_text("\n".join([header, *lines]))
    return folder


def python2_pickle(values):
    """`{trait: {name: numpy.float64}}`, opcode for opcode as Python 2 wrote it."""

    def text(data):
        return b"U" + bytes([len(data)]) + data

    kind = b"cnumpy\ndtype\n(" + text(b"f8") + b"K\x00K\x01tR(K\x03" + text(b"<") + b"NNNK\x00tb"
    numbers = b"".join(
        text(name.encode())
        + (b"cnumpy.core.multiarray\nscalar\n(" + kind + text(struct.pack("<d", value)) + b"tRs")
        for name, value in values.items()
    )
    keys = [*TRAITS, "interview"]
    return b"}" + b"".join(text(key.encode()) + b"}" + numbers + b"s" for key in keys) + b"."


@settings(derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 60), min_size=1, max_size=200), st.integers(0, 99))
def test_a_source_is_in_one_split_whatever_the_order(sources, seed):
    rows = [Row(str(i), str(s), "", np.zeros(5), None) for i, s in enumerate(sources)]
    splits = {(row.source, row.split) for row in split_by_source(rows, seed)}
    assert len(splits) == len(set(sources))
    assert splits == {(row.source, row.split) for row in split_by_source(rows[::-1], seed)}


def test_partnerless_rows_and_copies_are_listed_and_skipped(tmp_path):
    own(
        tmp_path,
        [f"{name},.1,.2,.3,.4,.5,," for name in ("a.mp4", "in/b.MOV", "gone.mp4", "c.mp4")],
    )
    (tmp_path / "gone.mp4").rename(tmp_path / "extra.mp4")
    (tmp_path / "c.mp4").write_bytes((tmp_path / "a.mp4").read_bytes())
    for hidden in "._a.mp4", "~$labels.xlsx":
        (tmp_path / hidden).touch()
    corpus = read_corpus(tmp_path)
    assert [row.clip for row in corpus.rows] == ["a.mp4", "in/b.MOV"]
    assert set(corpus.skipped) == {"gone.mp4", "extra.mp4", "c.mp4"}


def test_a_speaker_in_two_splits_is_refused(tmp_path):
    own(tmp_path, ["a.mp4,0,0,0,0,0,ann,train", "b.mp4,0,0,0,0,0,ann,Val"])
    with pytest.raises(InputError, match="ann has clips in both train and validation"):
        read_corpus(tmp_path)


def test_two_tables_need_a_choice(tmp_path):
    (own(tmp_path, ["a.mp4,1,2,3,4,5,,"]) / "old.csv").touch()
    with pytest.raises(InputError, match="--labels"):
        read_corpus(tmp_path)
    (row,) = read_corpus(tmp_path, tmp_path / "labels.csv", "1-5").rows
    assert row.labels.tolist() == [0, 0.25, 0.5, 0.75, 1]


def test_the_official_download_is_read_and_its_neuroticism_turned_round(tmp_path):
    (tmp_path / "training80_01").mkdir()
    for name in "abc.001.mp4", "abc.002.mp4":
        (tmp_path / "training80_01" / name).touch()
    old = python2_pickle({"abc.001.mp4": 0.8, "lost.000.mp4": 0.5})
    (tmp_path / "annotation_training.pkl").write_bytes(old)
    new = {trait: {"abc.002.mp4": np.float32(0.25)} for trait in TRAITS}
    (tmp_path / "annotation_test.pkl").write_bytes(pickle.dumps(new, protocol=2))
    corpus = read_corpus(tmp_path)
    second, first = corpus.rows
    assert first.labels == pytest.approx([0.8, 0.8, 0.8, 0.8, 0.2])
    assert second.labels == pytest.approx([0.25, 0.25, 0.25, 0.25, 0.75])
    assert (first.source, first.split) == ("abc", second.split)
    assert list(corpus.skipped) == ["lost.000.mp4"]
    assert "Non-commercial" in corpus.terms


def test_a_pickle_cannot_run_code(tmp_path):
    class Maker:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    (tmp_path / "annotation_training.pkl").write_bytes(pickle.dumps(Maker()))
    with pytest.raises(InputError, match="would call"):
        read_corpus(tmp_path)
    assert not (tmp_path / "made").exists()
