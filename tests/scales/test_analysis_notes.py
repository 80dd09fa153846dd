"""What an item analysis says of its counts and its gaps."""

import numpy as np
import pytest

import sirt_widgets as sw

TABLE = sw.datasets.load("bfi").responses.filter(like="N").head(300)
WEIGHTS = np.arange(300) % 3 + 1


@pytest.mark.parametrize(
    ("table", "options", "said"),
    [
        (TABLE.assign(w=WEIGHTS), {"weight": "w"}, f"worth {600**2 / (WEIGHTS**2).sum():.0f} "),
        (TABLE.assign(p=np.arange(300) // 2), {"person": "p"}, "Several rows of one person"),
        (TABLE.assign(N1=(TABLE["N1"] > 3) * 1), {}, "as far up its item's range"),
    ],
)
def test_a_note_comes_only_where_it_is_true(table, options, said):
    assert said in " ".join(sw.item_analysis(sw.read_survey(table, **options)).notes)
    assert said not in " ".join(sw.item_analysis(TABLE).notes)
