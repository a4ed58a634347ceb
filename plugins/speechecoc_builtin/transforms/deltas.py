"""Time derivatives of frames (Furui, 1986)."""

from typing import Annotated

import numpy as np
from pydantic import Field

import speechecoc as se


class Deltas(se.FrameTransform):
    """Appends each feature's slope over time, and the slope of that.

    As in Kaldi, every order is one filter on the frames, with the first and last repeated.
    """

    order: Annotated[int, Field(ge=1, le=3)] = 2
    """The highest derivative."""
    reach_frames: Annotated[int, Field(ge=1, le=10)] = 2
    """A slope is fitted to this many frames on each side."""

    @property
    def context_frames(self) -> tuple[int, int]:
        return self.order * self.reach_frames, self.order * self.reach_frames

    def apply(self, xp: se.Namespace, frames: se.Array) -> se.Array:
        reach = self.context_frames[0]
        lags = np.arange(-self.reach_frames, self.reach_frames + 1)
        filters = [np.eye(2 * reach + 1)[reach]]
        for _ in range(self.order):
            filters.append(np.convolve(filters[-1], lags / (lags @ lags), mode="same"))
        count = xp.length(frames)

        def block(index: se.Array) -> se.Array:
            around = xp.minimum(
                xp.maximum(index[:, None] + np.arange(-reach, reach + 1), 0), count - 1
            )
            filtered = xp.matmul(xp.constant(filters, like=frames), xp.gather(frames, around))
            return xp.reshape(filtered, (-1, len(filters) * frames.shape[1]))

        return xp.map_blocks(block, xp.arange(count))
