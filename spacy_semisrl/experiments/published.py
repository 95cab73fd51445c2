"""The figures of Fürstenau and Lapata (2009), on FrameNet 1.3 with RASP and the BNC."""

from typing import Any

from .methods import Setting

SIMILARITY = {"A": 1.76, "B": 0.41, "a": 0.67}

# Tables 2 and 3. A gain is significant if it has p < 0.05.
_COLUMNS = ("training_frames", "precision", "recall", "f1", "significant")
_ROWS = {
    Setting("paper", 1): (95, 24.9, 31.3, 27.7, False),
    Setting("paper", 5): (450, 29.7, 38.4, 33.5, False),
    Setting("paper", 10): (849, 35.5, 42.0, 38.5, False),
    Setting("paper", 20): (1414, 38.7, 46.1, 42.1, False),
    Setting("paper", "all"): (2323, 38.3, 47.0, 42.2, False),
    Setting("paper-printed", 1, 2): (170, 26.4, 32.6, 29.2, True),
    Setting("paper-printed", 5, 2): (844, 31.8, 40.4, 35.6, True),
    Setting("paper-printed", 10, 1): (1205, 36.4, 43.3, 39.5, False),
    Setting("paper-printed", 10, 2): (1549, 38.1, 44.1, 40.9, True),
    Setting("paper-printed", 10, 3): (1883, 37.9, 43.7, 40.6, True),
    Setting("paper-printed", 10, 4): (2204, 38.0, 43.9, 40.7, True),
    Setting("paper-printed", 10, 5): (2514, 37.4, 43.9, 40.4, True),
    Setting("paper-printed", 20, 2): (2600, 40.5, 46.7, 43.4, False),
    Setting("paper-printed", "all", 2): (4387, 39.5, 46.7, 42.8, False),
    Setting("paper-self-training", 10, 2): (1609, 34.0, 41.0, 37.1, False),
}


def published_rows() -> list[dict[str, Any]]:
    """Return the tables' rows, with the keys of our own means."""
    rows: dict[Setting, dict[str, Any]] = {
        setting: dict(zip(_COLUMNS, row, strict=True)) for setting, row in _ROWS.items()
    }
    for setting, row in rows.items():
        baseline = rows[setting.baseline]
        row["annotated_frames"] = baseline["training_frames"]
        row["gain"] = round(row["f1"] - baseline["f1"], 1) if setting.k else None
    return [setting._asdict() | row for setting, row in rows.items()]
