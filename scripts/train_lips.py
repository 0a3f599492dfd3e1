"""Fit the bundled lip model, which serves the models that were trained on First Impressions.

python -m scripts.train_lips CORPUS/videos
"""

import argparse
from pathlib import Path

from thinslice.core.bundle import BUNDLED_LIPS
from thinslice.training.lips import train_lips
from thinslice.training.progress import silent

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("videos", type=Path, help="a folder of MP4 clips")
    if model := train_lips(sorted(parser.parse_args().videos.glob("*.mp4")), silent):
        model.save(BUNDLED_LIPS)
        print("Canonical correlations:", model.correlations.round(2))
