import uuid
from dataclasses import dataclass

from fastapi import BackgroundTasks, FastAPI, HTTPException, Response
from fastapi.testclient import TestClient

app = FastAPI()


@dataclass
class Job:
    rows: int
    status: str = "pending"
    result: bytes | None = None


jobs: dict[str, Job] = {}


def run_export(job_id: str) -> None:
    job = jobs[job_id]
    job.result = b"id,amount\n" + b"1001,19.99\n" * job.rows
    job.status = "done"


@app.post("/exports", status_code=202)
async def create_export(rows: int, tasks: BackgroundTasks):
    job_id = uuid.uuid4().hex
    jobs[job_id] = Job(rows)
    tasks.add_task(run_export, job_id)
    return {"id": job_id}


@app.get("/exports/{job_id}")
async def download(job_id: str):
    job = jobs.get(job_id)
    if job is None:
        raise HTTPException(404)
    if job.status != "done":
        return Response(status_code=202)
    del jobs[job_id]
    return Response(job.result, media_type="text/csv")


if __name__ == "__main__":
    import gc

    with TestClient(app) as client:
        for n in range(160):
            created = client.post("/exports", params={"rows": 100_000}).json()
            assert client.get(f"/exports/{created['id']}").status_code == 200
            if n % 20 == 0:
                gc.collect()
