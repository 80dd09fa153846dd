"""Whether a fitted one-trait model suits the answers: overall, by item and by pair."""

from __future__ import annotations

import numpy as np
import pandas as pd

from sirt_core.irt.diagnostics.residuals import (
    item_fit_columns,
    mean_squares,
    residual_correlations,
)
from sirt_core.irt.estimation.design import own_parameters
from sirt_core.irt.estimators.overall_fit import one_trait_fit
from sirt_core.irt.estimators.results import ItemResults
from sirt_core.irt.inference.limited_information import INDICES, fit_note


class FitChecks(ItemResults):
    """The tests of an `ItemModel`, each worked out on first use."""

    def fit_indices(self) -> pd.Series[float]:
        """How well the model fits. The test is worked out on first use.

        Returns
        -------
        Series
            `log_likelihood`, `n_parameters`, `n_people`, and the information criteria `aic` and
            `bic`, which are lower for the better of two models. Then a test of exact fit,
            `chi_square` with its `df` and `p_value`. The comparative fit index `cfi` and the
            Tucker-Lewis index `tli` should be above 0.95. The root mean square error of
            approximation `rmsea` should be below 0.06, and has a 90% interval from `rmsea_low` to
            `rmsea_high`. `srmr` is the typical gap between an observed correlation and the model's,
            and should be below 0.08. `fit_note` names the test, and says why any index is NaN.

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> model = sw.IRT().fit(sw.datasets.load("lsat7"))
        >>> model.fit_indices()[["chi_square", "df", "rmsea", "cfi"]].round(2)
        chi_square    11.92
        df             5.00
        rmsea          0.04
        cfi            0.97
        Name: fit, dtype: float64
        """
        return pd.Series(self._summary().indices() | self._overall_fit(), name="fit")

    def fit_note(self) -> str:
        """Which statistic `fit_indices` gives, or why it gives none.

        Returns
        -------
        str

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> sw.IRT().fit(sw.datasets.load("lsat7")).fit_note()
        'Chi-square is M2, which tests the answers to single items and to pairs.'
        """
        return fit_note(self.fit_indices(), self.design_.n_answers, self.survey_ is not None)

    def item_fit(self) -> pd.DataFrame:
        """Test whether each item's answers follow its curves.

        The test is Orlando and Thissen's S-X2, which sets observed against expected answers at each
        sum score.

        Returns
        -------
        DataFrame
            By item: the statistic `s_x2`, its `df` and `p_value`, and `rmsea`, the size of the
            misfit, from the `people` who answered every item. Rasch items also get the mean squares
            `infit` and `outfit` from all who answered them, which are 1 for an item that fits and
            higher for a noisy one.

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> model = sw.IRT().fit(sw.datasets.load("lsat7"))
        >>> model.item_fit().head(3).round(2)
                s_x2   df  p_value  rmsea  people
        item
        item1   4.75  2.0     0.09   0.04  1000.0
        item2  14.43  2.0     0.00   0.08  1000.0
        item3   1.24  2.0     0.54   0.00  1000.0
        """
        parameters = self.parameters_
        if self.item_fit_ is None:
            survey, answers, classes = self.training_rows("Item fit")
            n_parameters = own_parameters(self.design_, parameters)
            self.item_fit_ = item_fit_columns(
                parameters, self.scorer(), n_parameters, answers, classes, survey
            )
            if (rasch := np.array(self.item_models_) == "rasch").any():
                for name, values in mean_squares(parameters, self.counts_).items():
                    self.item_fit_[name] = np.where(rasch, values, np.nan)
        return self._by_item(self.item_fit_)

    def local_dependence(self) -> pd.DataFrame:
        """Find pairs of items that have more in common than the trait.

        Returns
        -------
        DataFrame
            Items by items: Yen's Q3, the correlation of what the trait leaves unexplained. A pair
            that lies 0.2 above the mean of all pairs deserves a look.

        Examples
        --------
        >>> import sirt_widgets as sw
        >>> model = sw.IRT().fit(sw.datasets.load("lsat7"))
        >>> model.local_dependence().iloc[:2].round(2)
        item   item1  item2  item3  item4  item5
        item
        item1   1.00  -0.13  -0.21  -0.01   0.01
        item2  -0.13   1.00  -0.16  -0.13  -0.12
        """
        parameters = self.parameters_
        if self.residual_correlations_ is None:
            survey, answers, classes = self.training_rows("Local dependence")
            self.residual_correlations_ = residual_correlations(
                parameters, self.scorer(), answers, classes, survey.case_weights
            )
        return pd.DataFrame(self.residual_correlations_, self._index(), self._index(), copy=True)

    def _overall_fit(self) -> dict[str, float]:
        if self.overall_fit_ is None:
            if self.survey_ is None:
                return dict.fromkeys(INDICES, np.nan)
            rows = self.training_rows("Fit indices")
            self.overall_fit_ = one_trait_fit(self.parameters_, self.design_, self.scorer(), rows)
        return self.overall_fit_
