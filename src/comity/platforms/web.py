"""Reaching a platform's services."""

import os
import re
from functools import cache

import httpx2

from comity.platforms.connector import PlatformError

#: After any other error, a request may have arrived.
NEVER_SENT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.PoolTimeout, httpx2.ProxyError)

certificates = cache(httpx2.create_ssl_context)


def configured_address(setting: str, usual: str) -> str:
    """The address in a setting, or else the platform's own."""
    url = os.environ.get(setting, "").strip() or usual
    scheme = usual.partition("s://")[0]
    if not re.fullmatch(rf"{scheme}s?://(?:[\w.-]+|\[[\da-f:]+\])(?::\d{{1,5}})?(?:[/?]\S*)?", url):
        raise PlatformError(f"{setting} must be an address such as {usual}. Correct it or unset it.")
    return url.rstrip("/")
