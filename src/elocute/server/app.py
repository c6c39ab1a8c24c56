"""The routes."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from fastapi import FastAPI, Request, Response
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi_offline import FastAPIOffline
from starlette.requests import ClientDisconnect

from elocute.errors import InputError
from elocute.reports.page import content_security_policy, practice_page
from elocute.scoring.calibration import check_strictness
from elocute.scoring.results import Result
from elocute.scoring.scorer import Scorer
from elocute.server import openapi
from elocute.server.access import Access, Credential
from elocute.server.azure.routes import azure_routes
from elocute.server.middleware import Linger, RequestLog
from elocute.server.service import Service
from elocute.server.settings import Settings
from elocute.server.uploads import BadField, Form

CLIENT_LEFT = 499  # nginx's status for it; only the log sees it


def create_app(scorer: Scorer, settings: Settings, idle_scorer: Scorer | None = None) -> FastAPI:
    """`scorer` should use one core. `idle_scorer` may use them all: it takes a request that finds no other there."""
    service, access = Service(scorer, idle_scorer or scorer, settings), Access(settings)
    page, policy = practice_page(check_strictness(settings.strictness)), content_security_policy()

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        service.close()

    app = FastAPIOffline(
        title="Elocute",
        summary="Pronunciation scores for every phone, word and utterance.",
        version=version("elocute"),
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},  # by default it shows a badge from swagger.io
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        lifespan=lifespan,
    )

    @app.get("/", include_in_schema=False)
    async def practise() -> HTMLResponse:
        return HTMLResponse(page, headers={"Content-Security-Policy": policy})

    @app.post("/v1/score", response_model=Result, responses=openapi.refusals(), openapi_extra=openapi.FORM_BODY)
    async def score(request: Request, credential: Credential) -> Response:
        """Score a reading of a text. Scores run from 0 to 100, and times are seconds."""
        access.check(request, credential)
        return await service.answer(request, Form(settings, request.headers.get("content-type")), Result.to_dict)

    @app.get("/health")
    async def health() -> dict[str, str | int]:
        """Needs no key. `pending` counts the recordings that are being scored or waiting."""
        return {"status": "ok", "version": app.version, "pending": service.pending}

    app.include_router(azure_routes(service, access, settings))

    @app.exception_handler(InputError)
    async def refuse(_: Request, error: InputError) -> Response:
        return JSONResponse({"detail": str(error)}, 400)

    @app.exception_handler(BadField)
    async def refuse_field(_: Request, error: BadField) -> Response:
        return JSONResponse({"detail": error.detail, "field": error.field}, error.status_code)

    @app.exception_handler(ClientDisconnect)
    async def drop(*_: object) -> Response:
        return Response(status_code=CLIENT_LEFT)

    @app.exception_handler(Exception)
    async def apologise(*_: object) -> Response:
        return JSONResponse({"detail": "the server failed on this request: its log has the cause"}, 500)

    if settings.origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=settings.origins,
            allow_methods=["GET", "POST"],
            allow_headers=["*"],
            allow_private_network=True,
            expose_headers=["Retry-After"],
        )
    app.add_middleware(Linger, seconds=settings.patience)
    if settings.log_requests:
        app.add_middleware(RequestLog)
    return app
