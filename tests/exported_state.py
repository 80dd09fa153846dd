"""What a widget's exported page holds, read without a browser."""

import json
import re


def exported_widgets(widget, **options):
    """Each widget's `bundle` and `state`, by reference. "root" is the one on show."""
    text = re.search(r'id="sirt-state">(.*?)</script>', widget.to_html(**options))[1]
    return json.loads(text)["widgets"]


def exported_state(widget, **options):
    return exported_widgets(widget, **options)["root"]["state"]
