import numpy as np

import speechecoc as se


def test_each_feature_has_its_own_highest_point():
    tracks = np.array([[[1, -5], [3, -7], [2, -6]], [[0, 4], [0, 1], [-1, 9]]], np.float32)
    for pooled in se.testing.both_ways(se.make("pooling", "max").pool, tracks):
        np.testing.assert_array_equal(pooled, [[3, -5], [0, 9]])
