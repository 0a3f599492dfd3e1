"""The videos that a request brings to a domain, as uploads or by address."""

import mimetypes
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from thinslice_app.infra.ids import new_id
from thinslice_app.infra.problems import Fault, Problem, invalid
from thinslice_app.infra.signatures import unsigned
from thinslice_app.jobs import videos
from thinslice_app.jobs.context import Context
from thinslice_app.jobs.intake import Upload, digest
from thinslice_app.store import clips
from thinslice_app.store.clips import ClipRow
from thinslice_app.store.database import Connection


def uploaded(uploads: Mapping[str, Upload]) -> list[ClipRow]:
    return [ClipRow(key, "", video.filename, video.sha256) for key, video in uploads.items()]


def addressed(ctx: Context, addresses: Sequence[str]) -> tuple[list[ClipRow], dict[str, str]]:
    """The clips, and by address the file names of those that labels must name by their address.

    Such a clip's file is chosen by a query, as in `get?id=1`. The query may be a secret, so a
    digest of it goes in the file name.
    """
    names = [ctx.downloader.admit(address) for address in addresses]
    counts, rows, aliases = Counter(names), [], {}
    for address, name in zip(addresses, names, strict=True):
        mark = digest(plain := unsigned(address))
        is_video = (mimetypes.guess_type(name)[0] or "").startswith("video/")
        if plain.startswith("http") and "?" in plain and (counts[name] > 1 or not is_video):
            aliases[address] = f"{mark[:8]}-{name}"
        rows.append(ClipRow(new_id(), "", aliases.get(address, name), "", address, mark))
    return rows, aliases


def check_names(arrivals: Collection[ClipRow]) -> None:
    counts = Counter(clip.filename for clip in arrivals)
    if "" in counts:
        raise invalid("videos", "give each video a file name, which labels and reports refer to")
    faults = [
        Fault(field="videos", message=f"{count} videos are named {name!r}.")
        for name, count in counts.items()
        if count > 1
    ]
    if faults:
        detail = f"{faults[0].message} Give each video its own name."
        raise Problem(422, "duplicate_video", detail, errors=faults)


def hold(
    ctx: Context, conn: Connection, domain_id: str, arrivals: Collection[ClipRow]
) -> dict[str, str]:
    """Record the clips that the domain doesn't have yet, and give each file name's clip id."""
    lost = clips.lost(conn, domain_id)
    held = [clip for clip in clips.of_domain(conn, domain_id) if clip.id not in lost]
    by_content = {(clip.filename, clip.sha256): clip.id for clip in held}
    by_address = {(clip.filename, clip.source_digest or ""): clip.id for clip in held}
    ids = {}
    for clip in arrivals:
        known = by_address if clip.source else by_content
        ids[clip.filename] = known.get((clip.filename, clip.source_digest or clip.sha256), clip.id)
        if ids[clip.filename] == clip.id:
            clips.insert(conn, replace(clip, domain_id=domain_id))
        elif clip.source:
            clips.renew_source(conn, ids[clip.filename], clip.source)
    videos.discard(ctx, conn, [clip.id for clip in arrivals if ids[clip.filename] != clip.id])
    return ids
