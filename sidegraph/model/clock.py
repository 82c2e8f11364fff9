"""Times as they are stored. They order nothing: they are for display, and for the age of drafts and session notes."""

import time

DAY = 24 * 60 * 60


def now(seconds_ago: float = 0) -> str:
    moment = time.time() - seconds_ago
    return f"{time.strftime('%Y-%m-%dT%H:%M:%S', time.gmtime(moment))}.{int(moment % 1 * 1000):03}Z"
