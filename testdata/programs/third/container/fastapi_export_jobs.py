# holder: jobs|ExportJob
import uuid
from dataclasses import dataclass

from fastapi import BackgroundTasks, FastAPI, HTTPException, Response
from fastapi.testclient import TestClient


@dataclass
class ExportJob:
    account: int
    status: str = "queued"
    content: bytes = b""


app = FastAPI()
jobs: dict[str, ExportJob] = {}


async def build_export(job: ExportJob):
    row = f"{job.account},2024-03-01,card payment,-19.99,EUR\n".encode()
    job.content = b"account,date,memo,amount,currency\n" + row * 25_000  # leak
    job.status = "done"


@app.post("/accounts/{account}/exports")
async def start_export(account: int, tasks: BackgroundTasks):
    job_id = uuid.uuid4().hex
    jobs[job_id] = ExportJob(account)  # leak
    tasks.add_task(build_export, jobs[job_id])
    return {"id": job_id}


@app.get("/exports/{job_id}/summary")
async def collect(job_id: str):
    job = jobs.get(job_id)
    if job is None or job.status != "done":
        raise HTTPException(404)
    return Response(str(job.content.count(b"\n")), media_type="text/plain")


if __name__ == "__main__":
    with TestClient(app) as client:
        for account in range(1000, 1170):
            ticket = client.post(f"/accounts/{account}/exports").json()
            lines = client.get(f"/exports/{ticket['id']}/summary").text
    print("lines in last export:", lines)
