"""A pooling that ignores when in the segment something happens."""

import speechecoc as se


class Peak(se.Pooling):
    """The highest point of each track. Silence around a word leaves it as it is."""

    def pool(self, xp: se.Namespace, tracks: se.Array) -> se.Array:
        return xp.reshape(xp.max(tracks, axis=1), (-1, tracks.shape[2]))
