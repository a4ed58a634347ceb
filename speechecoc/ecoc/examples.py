"""Where a pickled ``ECOCClassifier`` of release 0.1 looks for this class."""

from ..host.examples import Examples as Examples
