"""Writes an upload: make_upload.py TRAIN_FILE ITEMS_FILE UPLOAD.zip"""

import json
import sys
import zipfile
from pathlib import Path
from statistics import fmean

train, items = (json.loads(Path(name).read_bytes()) for name in sys.argv[1:3])
mean = {
    key: [fmean(column) for column in zip(*(row[key] for row in train), strict=True)]
    for key, value in train[0].items()
    if isinstance(value, list) and value and isinstance(value[0], int | float)
}


def predict(gloss: str) -> dict[str, list[float]]:
    """A vector for each target. Your system goes here."""
    return mean


with zipfile.ZipFile(sys.argv[3], "w", zipfile.ZIP_DEFLATED) as upload:
    predictions = [{"id": item["id"], **predict(item["gloss"])} for item in items]
    upload.writestr("predictions.json", json.dumps(predictions))
