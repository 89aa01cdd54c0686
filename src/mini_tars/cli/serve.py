"""`mini-tars serve`."""

import gc
import logging
import os
import signal
import sys
from argparse import Namespace
from typing import NoReturn

from mini_tars import config
from mini_tars.fact_tools import FactTools
from mini_tars.messages import say
from mini_tars.service import Service
from mini_tars.store import Store


def serve(arguments: Namespace) -> None:
    for ending in (signal.SIGINT, signal.SIGTERM):
        signal.signal(ending, _exit_now)
    logging.getLogger("mini_tars").setLevel(logging.INFO)
    host, port, token = config.host(arguments.host), config.port(arguments.port), config.token()
    zone = config.zone()

    gc.disable()  # the SDK's import makes only long-lived objects, and collecting them is a tenth of start-up
    from mini_tars import http_app, mcp_server

    gc.freeze()
    gc.enable()

    listener = http_app.listen(host, port, token) if arguments.http else None
    with Store(config.database_path(arguments.db)) as store:
        service = Service(store, zone=zone)
        server = mcp_server.build_server(FactTools(service).all(), say("instructions"))
        if listener:
            url = f"http://{f'[{host}]' if ':' in host else host}:{port}/mcp"
            print(say("serve.listening", url=url), file=sys.stderr, flush=True)
            http_app.serve_http(http_app.build_app(server, host, port, token), listener)
        else:
            mcp_server.serve_stdio(server, on_end_of_input=_exit_now)


def _exit_now(*_: object) -> NoReturn:
    """Every reply follows its commit, so there is nothing to finish; an orderly exit would wait on threads."""
    os._exit(0)
