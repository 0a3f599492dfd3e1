"""Multipart bodies, written straight to the spool and counted as they arrive."""

import asyncio
import hashlib
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, TypeVar

from anyio.to_thread import run_sync
from fastapi import Request
from pydantic import BaseModel
from python_multipart import MultipartParser
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import parse_options_header
from starlette.requests import ClientDisconnect

from thinslice_app.api.errors import SCHEMAS, faults_of_body
from thinslice_app.api.guard import STREAMED
from thinslice_app.infra.folder import has_room
from thinslice_app.infra.ids import new_id
from thinslice_app.infra.names import base_name
from thinslice_app.infra.pace import TransferPace
from thinslice_app.infra.problems import Problem, disk_full, invalid
from thinslice_app.jobs.context import Context
from thinslice_app.jobs.intake import Upload

MAX_TEXT_BYTES = 65_536  # of all text fields together
PART_OVERHEAD_BYTES = 8192
BATCH_BYTES = 1 << 20
HANG_UP = {"Connection": "close"}  # or the client would go on sending

Fields = TypeVar("Fields", bound=BaseModel)


@dataclass(frozen=True)
class FileField:
    max_bytes: int
    max_count: int = 1
    may_be_text: bool = False  # whether a part with no file name will do


def _malformed(cause: str) -> Problem:
    return Problem(400, "malformed_body", f"{cause} Send the form again.")


class Form:
    """The parts of one request. `python_multipart` calls the `on_` methods."""

    def __init__(self, spool: Path, files: Mapping[str, FileField], texts: set[str]) -> None:
        self._spool, self._file_fields, self._text_fields = spool, files, texts
        self._uploads: list[Upload] = []
        self._paths: list[Path] = []
        self._texts: dict[str, list[bytearray]] = {}
        self._text_bytes = 0
        self._file: IO[bytes] | None = None
        self.complete = False

    def files(self, name: str) -> list[Upload]:
        return [upload for upload in self._uploads if upload.field == name]

    def fields(self, model: type[Fields]) -> Fields:
        """The text fields. An empty one counts as absent, as that is how browsers send those."""
        values: dict[str, Any] = {}
        for name, parts in self._texts.items():
            try:
                texts = [part.decode() for part in parts if part]
            except UnicodeDecodeError:
                raise invalid(name, "send text as UTF-8") from None
            if texts:
                values[name] = texts if len(texts) > 1 else texts[0]
        with faults_of_body():
            return model.model_validate(values)

    def on_part_begin(self) -> None:
        self._header, self._disposition = [b"", b""], b""

    def on_header_field(self, data: bytes, start: int, end: int) -> None:
        self._header[0] += data[start:end]

    def on_header_value(self, data: bytes, start: int, end: int) -> None:
        self._header[1] += data[start:end]

    def on_header_end(self) -> None:
        if self._header[0].lower() == b"content-disposition":
            self._disposition = self._header[1]
        self._header = [b"", b""]

    def on_headers_finished(self) -> None:
        options = parse_options_header(self._disposition)[1]
        self._name = name = options.get(b"name", b"").decode(errors="replace")
        if name in self._text_fields:
            self._count_text(len(self._disposition))
            self._texts.setdefault(name, []).append(bytearray())
            return
        if name not in self._file_fields:
            known = ", ".join([*self._file_fields, *sorted(self._text_fields)])
            raise invalid(name[:100], f"no such form field; this request takes {known}")
        self._named = b"filename" in options
        sent = options.get(b"filename", b"").decode(errors="replace")
        self._filename = base_name(sent.replace("%22", '"'))
        self._size, self._hash = 0, hashlib.sha256()
        self._paths.append(self._spool / new_id())
        self._file = self._paths[-1].open("xb")

    def on_part_data(self, data: bytes, start: int, end: int) -> None:
        if self._file is None:
            self._count_text(end - start)
            self._texts[self._name][-1] += data[start:end]
            return
        rule = self._file_fields[self._name]
        if self._size == 0 and len(self.files(self._name)) >= rule.max_count:
            raise _too_many(self._name, rule)
        self._size += end - start
        if self._size > rule.max_bytes:
            raise _too_large(self._name, rule)
        chunk = memoryview(data)[start:end]
        self._hash.update(chunk)
        self._file.write(chunk)

    def on_part_end(self) -> None:
        if self._file is None:
            return
        file, self._file = self._file, None
        file.close()
        rule = self._file_fields[self._name]
        if not self._size and not self._filename:  # a browser's file input with nothing chosen
            self._count_text(PART_OVERHEAD_BYTES)
        elif not (self._named or rule.may_be_text) and self._size < PART_OVERHEAD_BYTES:
            raise invalid(self._name, f"send a file, not text; with curl, -F {self._name}=@FILE")
        elif len(self.files(self._name)) >= rule.max_count:
            raise _too_many(self._name, rule)
        else:
            digest = self._hash.hexdigest()
            self._uploads.append(Upload(self._name, self._filename, self._paths[-1], digest))

    def on_end(self) -> None:
        self.complete = True

    def _count_text(self, size: int) -> None:
        self._text_bytes += size
        if self._text_bytes > MAX_TEXT_BYTES:
            detail = f"The text fields may have at most {MAX_TEXT_BYTES:,} bytes together."
            raise Problem(413, "body_too_large", detail, headers=HANG_UP)

    def discard(self) -> None:
        if self._file:
            with suppress(OSError):
                self._file.close()
        for path in self._paths:
            path.unlink(missing_ok=True)


def _too_large(name: str, rule: FileField) -> Problem:
    detail = f"A file in `{name}` may have at most {rule.max_bytes:,} bytes. Send a smaller one."
    return Problem(413, "file_too_large", detail, headers=HANG_UP)


def _too_many(name: str, rule: FileField) -> Problem:
    if rule.max_count == 1:
        return invalid(name, "send one file in each request")
    detail = f"`{name}` may hold at most {rule.max_count:,} files. Send fewer."
    return Problem(413, "too_many_clips", detail, headers=HANG_UP)


async def _batches(request: Request, pace: TransferPace) -> AsyncIterator[bytes]:
    """The body in pieces that are worth a trip to a thread, or less when it comes slowly."""
    stream, batch, sent_at = request.stream(), bytearray(), time.monotonic()
    while True:
        try:
            async with asyncio.timeout(pace.deadline - time.monotonic()):
                chunk = await anext(stream, None)
        except TimeoutError:
            detail = "The upload stalled, or came too slowly. Send the request again."
            raise Problem(408, "upload_stalled", detail, headers=HANG_UP) from None
        except ClientDisconnect:
            raise _malformed("The client hung up.") from None
        if chunk is None:
            pace.complete()
            yield bytes(batch)
            return
        pace.received(len(chunk))
        batch += chunk
        if len(batch) >= BATCH_BYTES or time.monotonic() - sent_at > 0.1:
            handed_over = time.monotonic()
            yield bytes(batch)
            batch, sent_at = bytearray(), time.monotonic()
            pace.extend(sent_at - handed_over)  # that time was ours, not the client's


@asynccontextmanager
async def receive_form(
    ctx: Context,
    request: Request,
    files: Mapping[str, FileField],
    texts: type[BaseModel],
    pace: TransferPace,
) -> AsyncIterator[Form]:
    """Read the whole body. Whatever is still in the spool when the block ends is deleted."""
    kind, options = parse_options_header(request.headers.get("content-type", ""))
    if kind.lower() != b"multipart/form-data" or not options.get(b"boundary"):
        detail = f"Send multipart/form-data; with curl, -F {next(iter(files))}=@FILE."
        raise Problem(415, "unsupported_media_type", detail)
    room = sum((rule.max_bytes + PART_OVERHEAD_BYTES) * rule.max_count for rule in files.values())
    room += MAX_TEXT_BYTES
    if int(request.headers.get("content-length", 0)) > room:
        raise _too_large(*next(iter(files.items())))
    request.scope[STREAMED] = True
    form = Form(ctx.workspace.spool, files, set(texts.model_fields))
    callbacks: Any = {name: getattr(form, name) for name in dir(form) if name.startswith("on_")}

    def write(parser: MultipartParser, batch: bytes) -> None:
        if not has_room(ctx.workspace.spool, len(batch)):
            raise disk_full()
        parser.write(batch)

    try:
        parser = MultipartParser(options[b"boundary"], callbacks)
        async for batch in _batches(request, pace):
            if (room := room - len(batch)) < 0:
                raise _too_large(*next(iter(files.items())))
            await run_sync(write, parser, batch)
        if not form.complete:
            raise _malformed("The body ends before its last boundary.")
        yield form
    except FormParserError:
        raise _malformed("The body is not valid multipart/form-data.") from None
    finally:
        form.discard()


def is_json(request: Request) -> bool:
    kind = parse_options_header(request.headers.get("content-type", ""))[0]
    return kind.lower() == b"application/json"


async def receive_json(request: Request, model: type[Fields]) -> Fields:
    """For a route that takes either a form or JSON."""
    try:
        body = await request.body()
    except ClientDisconnect:
        raise _malformed("The client hung up.") from None
    with faults_of_body():
        return model.model_validate_json(body)


def form_schema(
    title: str,
    texts: type[BaseModel],
    required: list[str],
    as_json: type[BaseModel] | None = None,
    /,
    **files: Any,
) -> Any:
    """The OpenAPI request body of a route that uses `receive_form`, and perhaps `receive_json`."""
    schema = texts.model_json_schema(ref_template=SCHEMAS + "{model}")
    properties = {
        name: {key: value for key, value in field.items() if key not in ("anyOf", "default")}
        | field.get("anyOf", [{}])[0]
        for name, field in schema["properties"].items()
    }
    body = {
        "title": title,
        "type": "object",
        "properties": files | properties,
        "required": required + schema.get("required", []),
        "additionalProperties": False,
    }
    content = {"multipart/form-data": {"schema": body}}
    if as_json:  # its definitions move to the document's components
        content["application/json"] = {
            "schema": as_json.model_json_schema(ref_template=SCHEMAS + "{model}")
        }
    return {"requestBody": {"required": True, "content": content}}


def file_schema(description: str) -> dict[str, str]:
    return {"type": "string", "format": "binary", "description": description}
