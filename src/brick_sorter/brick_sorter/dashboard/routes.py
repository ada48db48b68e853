"""The page's HTTP interface. A GET changes nothing."""

import asyncio
import json
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import Executor
from pathlib import Path
from typing import Annotated, TypeVar

from aiohttp import web
from aiohttp.typedefs import Handler
from pydantic import BaseModel, Field, FiniteFloat, ValidationError, model_validator

from brick_core.documents import Section, describe_problems
from brick_core.errors import InputError
from brick_perception.preview import PREVIEW_PERIOD_S
from brick_sorter.dashboard import exports
from brick_sorter.dashboard.desk import Desk
from brick_sorter.dashboard.link import Order
from brick_sorter.dashboard.teacher import Teacher
from brick_sorter.dashboard.thumbnails import thumbnail

STATIC = Path(__file__).with_name("static")
MAX_LABELS = 100
STATUS_PERIOD_S = 0.2
KIT_PERIOD_S = 1.0
_EXPORTS = {"folders": exports.write_folders, "coco": exports.write_coco}
_VALUES: dict[str, type] = {"set_belt_speed": float, "bin_emptied": str, "test_gate": str}

Result = TypeVar("Result")


class OrderBody(Section):
    order: Order
    value: Annotated[str, Field(max_length=200)] | FiniteFloat | None = None

    @model_validator(mode="after")
    def _has_its_value(self) -> "OrderBody":
        if not isinstance(self.value, _VALUES.get(self.order, type(None))):
            raise ValueError(f"{self.order} cannot take that value")
        return self


class LabelsBody(BaseModel):
    labels: dict[str, str | None] = Field(max_length=MAX_LABELS)


class Shared:
    """An answer that is made once a period, however many pages ask."""

    def __init__(self, make: Callable[[], object], period_s: float) -> None:
        self._make, self._period_s = make, period_s
        self._body, self._due_s = b"", 0.0

    def expire(self) -> None:
        self._due_s = 0.0

    async def get(self, _: web.Request) -> web.Response:
        if (now_s := time.monotonic()) >= self._due_s:
            self._body, self._due_s = json.dumps(self._make()).encode(), now_s + self._period_s
        return web.Response(body=self._body, content_type="application/json")


class Routes:
    """Whatever waits for the disk does so in `disk`, so that no order can queue behind it."""

    def __init__(self, desk: Desk, teacher: Teacher, disk: Executor) -> None:
        self._desk, self._teacher, self._disk = desk, teacher, disk
        self._status = Shared(lambda: desk.status() | {"model": teacher.status()}, STATUS_PERIOD_S)
        self._kit = Shared(desk.kit, KIT_PERIOD_S)

    def table(self) -> list[web.AbstractRouteDef]:
        desk = self._desk
        return [
            web.get("/", self._page),
            web.static("/static", STATIC),
            web.get("/api/status", self._status.get),
            web.get("/api/view", Shared(desk.view, PREVIEW_PERIOD_S).get),
            web.get("/api/kit", self._kit.get),
            web.get("/api/parts", self._from_disk(desk.parts)),
            web.get("/api/queue", self._from_disk(desk.queue)),
            web.get("/api/corrections", self._from_disk(desk.corrections)),
            web.get("/crops/{id:[0-9a-f]{32}}.png", self._crop),
            web.get("/thumbnail", self._thumbnail),
            web.get("/corrections-{kind:folders|coco}.zip", self._export),
            web.post("/api/order", self._order),
            web.post("/api/labels", self._relabel),
            web.post("/api/{action:teach|use-other-model|count-again}", self._act),
        ]

    @web.middleware
    async def refusals(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        try:
            return await handler(request)
        except ValidationError as error:
            raise web.HTTPBadRequest(text=describe_problems(error)) from None
        except (InputError, OSError) as error:
            raise web.HTTPConflict(text=str(error)) from None
        finally:
            if request.method == "POST":
                self._status.expire()
                self._kit.expire()

    async def _on_disk(self, work: Callable[[], Result]) -> Result:
        return await asyncio.get_running_loop().run_in_executor(self._disk, work)

    def _from_disk(self, read: Callable[[], object]) -> Handler:
        async def get(_: web.Request) -> web.Response:
            return web.json_response(await self._on_disk(read))

        return get

    async def _page(self, _: web.Request) -> web.FileResponse:
        return web.FileResponse(STATIC / "index.html")

    async def _crop(self, request: web.Request) -> web.Response:
        return _png(await self._on_disk(lambda: self._desk.png(request.match_info["id"])))

    async def _thumbnail(self, request: web.Request) -> web.StreamResponse:
        png = thumbnail(request.query.get("part", "")[:100], request.query.get("colour", "")[:100])
        return _png(png) if png else web.FileResponse(STATIC / "label.svg")

    async def _export(self, request: web.Request) -> web.Response:
        file = tempfile.TemporaryFile()  # noqa: SIM115  The response closes it.
        await self._on_disk(lambda: _EXPORTS[request.match_info["kind"]](self._desk.store, file))
        file.seek(0)
        return web.Response(
            body=file, content_type="application/zip", headers={"Content-Disposition": "attachment"}
        )

    async def _order(self, request: web.Request) -> web.Response:
        body = OrderBody.model_validate_json(await request.read())
        await asyncio.to_thread(self._desk.link.order, body.order, body.value)
        return web.json_response({})

    async def _relabel(self, request: web.Request) -> web.Response:
        labels = LabelsBody.model_validate_json(await request.read()).labels
        return web.json_response({"before": await self._on_disk(lambda: self._desk.relabel(labels))})

    async def _act(self, request: web.Request) -> web.Response:
        if request.match_info["action"] == "teach":
            return web.json_response(await self._teacher.teach())
        if request.match_info["action"] == "use-other-model":
            await self._teacher.use_other()
        else:
            self._desk.journal.count_again()
        return web.json_response({})


def _png(data: bytes) -> web.Response:
    if not data:
        raise web.HTTPNotFound(text="That picture is no longer kept.")
    return web.Response(
        body=data, content_type="image/png", headers={"Cache-Control": "private, max-age=3600"}
    )
