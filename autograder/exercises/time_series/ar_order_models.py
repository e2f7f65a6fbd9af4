"""Further questions for `ar-order`. They have a file of their own so that a notebook may leave them out."""

from autograder.judge.exercise import Exercise

order = Exercise("ar-order", title="Reading the order of an autoregression")

order.choice(
    "model_for_series_a",
    right="c",
    wrong={
        "a": ("ar1_despite_long_pacf", "An AR(1) has one spike in its PACF. This one has spikes as far as lag 10."),
        "b": (
            "cut_off_read_from_wrong_plot",
            "One of the plots does stop after lag 2, but for an autoregression that would be the PACF.",
        ),
        "d": (
            "arma_despite_acf_cut_off",
            "The ACF of an ARMA fades by degrees. This one falls from 0.35 into the band in one step, and stays there.",
        ),
    },
)

order.choice(
    "model_for_series_b",
    right="d",
    wrong={
        "a": (
            "ar1_from_acf_alone",
            "The ACF does fade like an AR(1)'s, but the PACF of an AR(1) would be inside the band from lag 2 on.",
        ),
        "b": (
            "two_largest_spikes_taken_for_order",
            "The first two spikes of the PACF are the largest, but it does not stop there: it alternates and fades.",
        ),
        "c": ("ma_despite_long_acf", "The ACF of an MA(2) is 0 beyond lag 2. This one is still 0.49 at lag 3."),
    },
)

order.choice(
    "model_for_series_c",
    right="b",
    wrong={
        "a": ("negative_spike_ignored", "The PACF has a second spike, of −0.49. A negative one counts just as much."),
        "c": (
            "zero_crossing_taken_for_cut_off",
            "The ACF is near 0 at lag 3 only because it is passing through: lags 4 to 7 are outside the band again.",
        ),
        "d": (
            "arma_despite_pacf_cut_off",
            "The PACF of an ARMA fades by degrees. This one falls from −0.49 into the band in one step, and stays.",
        ),
    },
)
