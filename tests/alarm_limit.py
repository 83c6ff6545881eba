"""How many false alarms a short run may have."""

from scipy.stats import binom

STUDIES, MOST_ALARMS = 200, 21

assert binom.sf(MOST_ALARMS, STUDIES, 0.05) < 0.001, "a fair test passes"
assert binom.cdf(MOST_ALARMS, STUDIES, 0.15) < 0.05, "one with a true rate of 15% fails"
