"""k-means from the centroids of Ward's clusters."""

from rulecut.cluster.baselines import notices
from rulecut.cluster.baselines.methods import Baselines
from rulecut.cluster.methods.fit import Fit
from rulecut.cluster.space.space import Space
from rulecut.core.notices import notify


def fit(space: Space, ks: list[int], *, start: Fit) -> Fit:
    if start.approximate:
        notify(notices.start_approximate())
    labels = Baselines(space).from_labels({k: start.labels[k] for k in ks})
    return Fit(labels=labels, approximate=start.approximate)
