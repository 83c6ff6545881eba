"""Counts of fixations in states, and of moves between them."""

from dataclasses import dataclass

import numpy as np

from heatdash.hmm.model import Floats, Integers


@dataclass(frozen=True, eq=False)
class Visits:
    """What each trial did, in counts that may be fractions.

    `fixations` and `starts` are (trials, K), and `transitions` is (trials, K, K).
    """

    fixations: Floats
    starts: Floats
    transitions: Floats

    @classmethod
    def of_labels(cls, labels: Integers, offsets: Integers, states: int) -> "Visits":
        """The plain counts, where the state of every fixation is known."""
        trials = len(offsets) - 1
        trial = np.repeat(np.arange(trials), np.diff(offsets))
        fixations, transitions = np.zeros((trials, states)), np.zeros((trials, states, states))
        np.add.at(fixations, (trial, labels), 1)
        within = np.flatnonzero(trial[1:] == trial[:-1])
        np.add.at(transitions, (trial[within], labels[within], labels[within + 1]), 1)
        return cls(fixations, np.eye(states)[labels[offsets[:-1]]], transitions)

    def summed(self, group_of_trial: Integers) -> "Visits":
        """The same counts, with a row a group."""

        def total(counts: Floats) -> Floats:
            sums = np.zeros((group_of_trial.max() + 1, *counts.shape[1:]))
            np.add.at(sums, group_of_trial, counts)
            return sums

        return Visits(total(self.fixations), total(self.starts), total(self.transitions))

    @property
    def stacked(self) -> Floats:
        """(trials, 2 + K, K) The fixations, the starts, then the transitions from each state."""
        return np.hstack([self.fixations[:, None], self.starts[:, None], self.transitions])
