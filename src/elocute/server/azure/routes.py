"""Azure's paths."""

from typing import Annotated

from fastapi import APIRouter, Header, Query, Request, Response
from fastapi.responses import PlainTextResponse

from elocute.scoring.calibration import check_strictness
from elocute.server import openapi
from elocute.server.access import Access, Credential
from elocute.server.azure.parameters import HEADER, check_language, read_parameters
from elocute.server.azure.reply import reply
from elocute.server.service import Service
from elocute.server.settings import Settings
from elocute.server.uploads import Upload

PATH = "/speech/recognition/conversation/cognitiveservices/v1"
TOKEN_PATH = "/sts/v1.0/issueToken"
_NO_KEY = 403  # where Azure differs from the usual 401


def azure_routes(service: Service, access: Access, settings: Settings) -> APIRouter:
    router = APIRouter(tags=["Azure"], responses=openapi.refusals())

    @router.post(PATH, openapi_extra=openapi.AUDIO_BODY)
    @router.post("/stt" + PATH, include_in_schema=False)  # as on a resource's own domain
    async def assess_pronunciation(
        request: Request,
        credential: Credential,
        language: Annotated[str | None, Query(description="Required: `en-US`")] = None,
        parameters: Annotated[
            str | None,
            Header(alias=HEADER, description='Required: the base64 of JSON such as `{"ReferenceText": "Hi"}`'),
        ] = None,
        strictness: Annotated[str | None, Query(description="Not Azure's: `lenient`, `standard` or `strict`")] = None,
    ) -> Response:
        """Azure's REST endpoint for short audio, with the recording as the body."""
        access.check(request, credential, missing=_NO_KEY)
        check_language(language)
        asked = read_parameters(parameters)
        upload = Upload(settings, asked.text, streamed="transfer-encoding" in request.headers)
        upload.strictness = check_strictness(strictness) if strictness else None
        return await service.answer(request, upload, lambda result: reply(result, asked))

    @router.post(TOKEN_PATH, response_class=PlainTextResponse)
    @router.post(TOKEN_PATH.lower(), response_class=PlainTextResponse, include_in_schema=False)
    async def issue_token(request: Request, credential: Credential) -> str:
        """Trade the key for a token that stands in for it, on both scoring endpoints, for ten minutes."""
        access.check(request, credential, missing=_NO_KEY, tokens=False)
        return access.token()

    return router
