// Starting background work, following it and cancelling it.

import { form, get, isActive, path, pause, request } from "./api.js";
import { asProblem, failure } from "./problems.js";

export const TOO_LATE = "It had finished before it could be cancelled.";
export const AWAY = "Waiting for the service to come back";

const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/**
 * @callback Upload
 * @param {string} to
 * @param {Record<string, unknown>} fields
 * @param {Control} control
 * @param {Record<string, string>} [headers]
 * @returns {Promise<any>}
 */

/** A function that posts a form. Where the reply was lost, posting again starts no second job. */
export function uploader() {
  let key = newKey();
  /** @type {Upload} */
  async function upload(to, fields, control, headers) {
    const cancel = AbortSignal.any([control.signal, control.cancel]);
    try {
      const reply = await request("POST", to, {
        body: form(fields),
        headers: { ...headers, Prefer: "respond-async", "Idempotency-Key": key },
        upload: { onProgress: (share) => control.report("Uploading", share), cancel },
      });
      key = newKey();
      return reply;
    } catch (error) {
      if (asProblem(error).code !== "idempotency_key_reused") throw error;
      key = newKey(); // The user has changed something since the reply was lost.
      return upload(to, fields, control, headers);
    }
  }
  return upload;
}

/** @param {Api["Job"]} job @returns {{text: string, share?: number}} */
export function progressOf(job) {
  if (job.stage === "waiting") return { text: job.waiting_reason ?? "Waiting for a worker" };
  if (job.kind === "prediction") return { text: "Watching and listening" };
  const reading = `Reading clips: ${job.clips_done} of ${job.clips_total} done`;
  return { text: job.stage === "fitting" ? "Fitting" : reading, share: job.progress };
}

/**
 * Resolves to whether that came in time.
 * @param {string} id
 */
export async function cancelJob(id) {
  try {
    await request("POST", path(["jobs", id, "cancel"]));
    return true;
  } catch (error) {
    if (asProblem(error).code === "job_finished") return false;
    throw error;
  }
}

/**
 * Reports progress until the job ends, and gives it. Jobs outlive a restart, so this does too.
 * @param {string} id
 * @param {Control} control
 * @returns {Promise<Api["Job"]>}
 */
export async function follow(id, { report, signal, cancel }) {
  for (let wait = 100; ; wait = Math.min(wait * 1.2, 1000)) {
    try {
      if (cancel.aborted) await cancelJob(id);
      const job = await get(path(["jobs", id]), signal);
      if (!isActive(job)) return job;
      const { text, share } = progressOf(job);
      report(text, share);
    } catch (error) {
      if (!asProblem(error).passing) throw error;
      report(AWAY);
    }
    await pause(wait);
  }
}

/** @param {Api["Job"]} job */
export function succeeded(job) {
  if (job.status !== "succeeded") throw failure(job);
  return job;
}
