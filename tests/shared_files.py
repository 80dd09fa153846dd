"""The data and reference values that lie beside the checkout, in ../shared."""

import json
import os
from pathlib import Path

import pandas as pd
import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"


def unavailable(reason):
    """Skip the test, except in CI, where everything must be there."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def shared_path(name):
    if not (SHARED / name).exists():
        unavailable(f"../shared/{name} is absent")
    return SHARED / name


def shared_data(name, **options):
    return pd.read_csv(shared_path(f"data/{name}.csv"), **options)


def reference(name):
    return json.loads(shared_path(f"reference/{name}.json").read_text())
