"""One quality for each worker, from their records on all a codebook's questions."""

import numpy as np

from crowdsift.algorithms.core.arrays import Name
from crowdsift.algorithms.engine.part_models import PartModels
from crowdsift.algorithms.engine.question import WorkerQuality
from crowdsift.algorithms.inference.prior import Prior, crowd_quality


def worker_qualities(models: PartModels) -> dict[Name, WorkerQuality]:
    """Each worker's chance of a right response, over the active questions with a right choice.

    A response to a multi-select is right if all its ticks are. Its parts' qualities do not
    multiply to that, since mistakes come together, so whole responses are tallied at each refit.
    """
    parts, method, workers = models.parts, models.method, len(models.workers)
    if not (active := [question for question in parts.questions if not question.retired]):
        return {}
    records = [models.record_of(worker) for worker in range(workers)]
    by_part = [method.quality(record, models.fit.prior) for record in records]
    shape = (len(active), workers, len(models.tasks.domains.names))
    quality, total = np.zeros((2, *shape))
    for at, question in enumerate(active if workers else ()):
        if (whole := models.fit.whole_responses.get(question.id)) is not None:
            tally = whole.resized(workers)
            quality[at], total[at] = method.quality(tally, Prior(crowd_quality(tally))), tally.total
        else:
            part = parts.of_question[question.id].start
            quality[at] = [own[part] for own in by_part]
            total[at] = [record.total[part] for record in records]
    # The sliver gives a worker without answers the plain mean.
    weight = total + 1e-9
    by_domain = (quality * weight).sum(axis=0) / weight.sum(axis=0)
    overall = (quality * weight).sum(axis=(0, 2)) / weight.sum(axis=(0, 2))
    pairs = np.dstack([by_domain, total.max(axis=0)]).tolist()
    domains = models.tasks.domains.names
    return {
        worker: WorkerQuality(
            float(overall[at]), {k: (q, n) for k, (q, n) in zip(domains, pairs[at], strict=True)}
        )
        for worker, at in models.workers.items()
    }
