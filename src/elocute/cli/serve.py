"""`elocute serve`"""

import argparse
import os
import sys
from functools import partial
from pathlib import Path

from elocute.cli.options import Commands, add_lexicon_option, add_model_options, add_strictness_option
from elocute.errors import InputError, require_extra
from elocute.server.settings import KEY_VARIABLE, WAITING_PER_WORKER, Settings


def add_parser(commands: Commands) -> None:
    parser = commands.add_parser(
        "serve",
        help="serve the practice page and the HTTP API",
        description="Serve the practice page, the HTTP API and Azure's REST endpoint.",
        epilog=f"Set {KEY_VARIABLE} to require an API key. Without one, the server listens only on loopback.",
    )
    add = parser.add_argument
    add("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
    add("--port", type=int, default=8000, help="0 picks a free one (default: %(default)s)")
    add("--tls-cert", metavar="FILE", type=Path, help="serve HTTPS with this PEM certificate")
    add("--tls-key", metavar="FILE", type=Path, help="its private key, if that is in another file")
    add("--allow-origin", metavar="URL", action="append", help="a web site that may call the server (repeatable)")
    add("--workers", metavar="N", type=int, help="recordings scored at once (default: one a core)")
    add("--queue", metavar="N", type=int, help=f"recordings that may wait (default: {WAITING_PER_WORKER} a worker)")
    for option, default, what in (
        ("--max-megabytes", Settings.max_megabytes, "largest upload"),
        ("--max-minutes", Settings.max_minutes, "longest recording"),
    ):
        add(option, metavar="N", type=float, default=default, help=f"the {what} (default: %(default)s)")
    add("--max-connections", metavar="N", type=int, default=Settings.max_connections, help="(default: %(default)s)")
    add("--log-requests", action="store_true", help="print a line for each request")
    add_strictness_option(parser)
    add_lexicon_option(parser)
    add_model_options(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    require_extra("server", "fastapi", "fastapi_offline", "python_multipart", "uvicorn")
    from elocute.parallel import one_thread, usable_cores

    with one_thread():  # NumPy's own threads would compete with the workers
        from elocute.audio import MAX_MINUTES
        from elocute.scoring.scorer import Scorer
        from elocute.server.app import create_app
        from elocute.server.listening import greeting, listen, tls_context, web_server

    cores = usable_cores()
    workers = cores if args.workers is None else args.workers
    settings = Settings(
        key=os.environ.get(KEY_VARIABLE),
        origins=tuple(args.allow_origin or ()),
        workers=workers,
        queue=WAITING_PER_WORKER * workers if args.queue is None else args.queue,
        max_megabytes=args.max_megabytes,
        max_minutes=args.max_minutes,
        max_connections=args.max_connections,
        log_requests=args.log_requests,
        strictness=args.strictness,
    )
    if settings.max_minutes > MAX_MINUTES:
        raise InputError(f"no recording longer than {MAX_MINUTES} minutes can be scored: lower --max-minutes")
    if args.tls_key and not args.tls_cert:
        raise InputError("--tls-key needs --tls-cert")
    tls = tls_context(args.tls_cert, args.tls_key) if args.tls_cert else None
    with listen(args.host, args.port, settings) as listener:
        load = partial(Scorer, args.model, strictness=args.strictness, encoder=args.encoder, lexicon=args.lexicon)
        # Spreading a call over the cores answers one user sooner, but many users more slowly. So there are two.
        spread = min(workers, cores)
        app = create_app(load(threads=1), settings, load(threads=spread) if spread > 1 else None)
        server = web_server(app, settings, tls)
        host, port = listener.getsockname()[:2]
        print(greeting(host, port, tls is not None), file=sys.stderr)
        server.run([listener])
