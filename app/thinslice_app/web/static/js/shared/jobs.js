// Following background work.

import { get, pause, Problem, request } from "./api.js";
import { checkUpload } from "./service.js";

export const isActive = (job) => job.status === "queued" || job.status === "running";

export const cancelJob = (id) => request("POST", `v1/jobs/${id}/cancel`);

function describe(job) {
  if (job.stage === "waiting") return ["Waiting for a worker"];
  if (job.kind === "prediction") return ["Watching and listening"];
  if (job.stage === "fitting") return ["Fitting", job.progress];
  return [`Reading clips: ${job.clips_done} of ${job.clips_total} done`, job.progress];
}

/** Reports progress until the job ends, and returns it. Jobs outlive a restart, so this does too. */
export async function watchJob(id, report, signal) {
  for (let wait = 100; ; wait = Math.min(wait * 1.2, 1000)) {
    try {
      const job = await get(`v1/jobs/${id}`, signal);
      if (!isActive(job)) return job;
      report(...describe(job));
    } catch (problem) {
      if (problem.code !== "unreachable" && ![502, 503, 504].includes(problem.status))
        throw problem;
      report("Waiting for the service to come back");
    }
    await pause(wait);
  }
}

/** Uploads a clip and waits for its scores. Aborting cancels the job as well. */
export async function predict(file, { domain, include, report, signal }) {
  report("Uploading", 0);
  await checkUpload([file]);
  const body = new FormData();
  body.append("video", file);
  if (domain) body.append("domain", domain);
  const { id } = await request("POST", "v1/predictions", {
    body,
    signal,
    headers: { Prefer: "respond-async" },
    onUpload: (share) => report("Uploading", share),
  });
  const job = await watchJob(id, report, signal).catch((problem) => {
    if (signal.aborted) cancelJob(id).catch(() => {}); // it may have ended meanwhile
    throw problem;
  });
  if (job.status !== "succeeded") {
    throw new Problem(job.error ?? { detail: "The job was cancelled. Send the clip again." });
  }
  return get(`v1/predictions/${id}${include ? `?include=${include}` : ""}`, signal);
}
