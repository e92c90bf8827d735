"""Feed recorded deliveries to the pipeline. For admins."""

import io

from anyio import to_thread
from litestar import post

from app.request import OklRequest
from okl.records.inbox.recordings import read_recordings
from okl.records.inbox.replay import Replayed, replay


@post("/replay", status_code=202, include_in_schema=False)
async def replay_batch(request: OklRequest) -> Replayed:
    """The body is JSON Lines."""
    request.user.require("admin")
    recordings = read_recordings(io.BytesIO(await request.body()))
    return await to_thread.run_sync(replay, request.service, recordings)
