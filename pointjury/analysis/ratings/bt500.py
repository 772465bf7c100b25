"""The screening of observers in ITU-R BT.500, annex 1, 2.3.1."""

import numpy as np
import pandas as pd

from pointjury.analysis.ratings.votes import Votes, group_means

MOST_OUTLIERS = 0.05
MOST_ASYMMETRY = 0.3


def screen_bt500(votes: Votes, *, ddof: int = 1) -> pd.DataFrame:
    """One row per participant: `outlier_share`, `outlier_asymmetry` and `rejected`.

    A vote is an outlier at 2 standard deviations from its presentation's mean, or at sqrt(20) where the
    kurtosis is not between 2 and 4. With P high and Q low outliers, a person is rejected when P + Q is
    over 5% of their own votes and |P - Q| / (P + Q) is under 0.3. Each repeat of a stimulus is another
    presentation, and a unanimous one has no outliers. If everyone would be rejected, nobody is.

    The deviation's divisor is n - `ddof`: 1 as in the recommendation, or 0 as in sureal.
    """
    cell = pd.Series(votes.stimulus * votes.people + votes.person)
    repetition = cell.groupby(cell, sort=False).cumcount().to_numpy()
    presentation, kinds = pd.factorize(repetition * len(votes.stimuli) + votes.stimulus)
    residual = votes.rating - group_means(presentation, len(kinds), votes.rating)[presentation]
    squares, count = residual**2, np.bincount(presentation)
    variance = group_means(presentation, len(kinds), squares)
    variance[variance < 1e-20] = np.nan
    # Whole-number votes often fall exactly on a limit, where rounding must not decide.
    kurtosis = (group_means(presentation, len(kinds), squares**2) / variance**2).round(9)
    deviation = np.sqrt(variance * count / np.maximum(count - ddof, 1))
    limit = np.where((kurtosis >= 2) & (kurtosis <= 4), 2, np.sqrt(20)) * deviation * (1 - 1e-12)

    high = votes.person_means((residual >= limit[presentation]).astype(float))
    low = votes.person_means((residual <= -limit[presentation]).astype(float))
    share = (high + low).round(12)
    asymmetry = (np.abs(high - low) / np.where(share > 0, high + low, np.nan)).round(12)
    rejected = (share > MOST_OUTLIERS) & (asymmetry < MOST_ASYMMETRY)
    return pd.DataFrame(
        {"outlier_share": share, "outlier_asymmetry": asymmetry, "rejected": rejected & ~rejected.all()}
    )
