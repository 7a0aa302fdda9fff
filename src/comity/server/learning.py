"""Running the learning loop in the background."""

from comity.review.learning.loop import Loop
from comity.server.perspective.attributes import SCORE_OF, SERVED
from comity.server.service import Service

SUGGESTED = {name: SCORE_OF[served] for name, served in SERVED.items() if served in SCORE_OF}


def add_learning(service: Service) -> None:
    service.every(1, Loop(service.desk, SUGGESTED).step)
