"""Forced alignment: a spike for each expected phone, then real boundaries around the spikes."""

import numpy as np
from numpy.typing import NDArray

from elocute.acoustics.framing import Ints
from elocute.acoustics.posteriors import Posteriors
from elocute.audio import Floats


def hold(entering: Floats, cumulative: Floats, combine: np.ufunc) -> Floats:
    """Scores after 0, 1, ... frames in a state that is held for one frame or more.

    `cumulative` sums the state's log-probabilities. With `np.maximum` this is Viterbi's recursion, and with
    `np.logaddexp` the forward one, with no loop over frames.
    """
    scores = np.empty(len(cumulative))
    scores[0] = -np.inf
    combine.accumulate(entering[:-1] - cumulative[:-1], out=scores[1:])
    scores += cumulative
    return scores


def cumulate(probabilities: Floats) -> Floats:
    """Sums of logs over the first 0, 1, ... frames (the last axis)."""
    sums = np.zeros((*probabilities.shape[:-1], probabilities.shape[-1] + 1))
    np.cumsum(np.log(probabilities), axis=-1, out=sums[..., 1:])
    return sums


def force(posteriors: Posteriors, phones: Ints) -> Ints:
    """The frame of each phone's spike on the best CTC path. There must be at least as many frames as phones."""
    expected = posteriors.phones[:, phones].T
    # A wrong phone takes the spike of what was said instead; a dropped one takes the likeliest frame of speech.
    emission = posteriors.spike * (expected + 0.01) + 1e-3 * posteriors.speech * (expected + 0.05)
    states = cumulate(emission / (1 - 0.99 * posteriors.spike))  # against the blank, which then costs nothing
    waiting, spoken = [np.zeros(states.shape[1])], []
    for state in states:
        spoken.append(hold(waiting[-1], state, np.maximum))
        waiting.append(np.maximum.accumulate(spoken[-1]))
    peaks, time = np.empty(len(phones), np.int64), len(posteriors.spike)
    for number in reversed(range(len(phones))):
        end = int(spoken[number][: time + 1].argmax())
        time = int((waiting[number] - states[number])[:end].argmax())
        peaks[number] = time + emission[number, time:end].argmax()
    return peaks


def boundaries(posteriors: Posteriors, peaks: Ints, phones: Ints, starts_word: NDArray[np.bool_]) -> tuple[Ints, Ints]:
    """Each phone's first frame and the frame after its last. Only between words can there be silence."""
    heard = posteriors.phones[peaks].argmax(axis=1)
    frames = np.arange(len(posteriors.speech))

    def sound(owner: Ints) -> Floats:
        """With each frame given to its owner, against silence. For a wrong phone the frames fit what was heard."""
        owner = owner.clip(0, len(peaks) - 1)
        likeness = posteriors.phones[frames, phones[owner]] + posteriors.phones[frames, heard[owner]]
        return cumulate(posteriors.speech * (likeness + 0.01) / (1.001 - posteriors.speech))

    following = np.searchsorted(peaks, frames)
    earlier, later = sound(following - 1), sound(following)
    later += 1e-9 * np.arange(len(later))  # where two phones fit alike, as in "it to", rounding must not decide
    start, end = peaks.copy(), peaks + 1
    start[0] = later[: peaks[0] + 1].argmin()
    end[-1] += earlier[end[-1] :].argmax()
    for number in (np.flatnonzero(np.diff(peaks) > 1) + 1).tolist():
        low, high = peaks[number - 1] + 1, peaks[number] + 1
        before, after = earlier[low:high], later[low:high]
        if starts_word[number]:
            first = (np.maximum.accumulate(before) - after).argmax()
            last = before[: first + 1].argmax()
        else:
            first = last = (before - after).argmax()
        end[number - 1], start[number] = low + last, low + first
    return start, end
