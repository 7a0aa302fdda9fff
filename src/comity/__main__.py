"""Where the `comity` command starts."""

import os
import signal


def run() -> None:
    # Nothing is written yet, and an interrupted import would end in a traceback.
    usual = signal.signal(signal.SIGINT, lambda *_: os._exit(130))
    from comity.cli import main

    signal.signal(signal.SIGINT, usual)
    main()


if __name__ == "__main__":
    run()
