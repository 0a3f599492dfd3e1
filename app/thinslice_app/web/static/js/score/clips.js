// The videos that this tab holds: sending one to be scored, and discarding it.

import { reactive } from "../../vendor/vue.js";
import { path } from "../shared/api.js";
import { checkUpload, save } from "../shared/files.js";
import { cancelJob, TOO_LATE, uploader } from "../shared/jobs.js";
import { newTask } from "../shared/tasks.js";
import { address, go, isAt, redirect, say } from "../store/address.js";
import { dismissDeletions } from "../store/deletions.js";
import { changed, store } from "../store/state.js";

/**
 * @typedef {object} LocalClip
 * @property {number} key
 * @property {File} file
 * @property {boolean} recorded A recording exists nowhere but in this tab, until it is `saved`.
 * @property {boolean} saved
 * @property {string | null} id Its result's.
 * @property {string | null | undefined} sha256
 * @property {string | null} subject Whom it was sent under.
 * @property {Task} task
 * @property {import("../shared/jobs.js").Upload} upload
 */

const MOST_OWN_RESULTS = 1000;
let lastKey = 0;

/** @param {File} file @param {Partial<LocalClip>} [known] */
export function addClip(file, known) {
  /** @type {LocalClip} */
  const clip = reactive({
    key: ++lastKey,
    file,
    recorded: false,
    saved: false,
    id: null,
    sha256: null,
    subject: store.filing.subject.trim() || null,
    task: newTask(),
    upload: uploader(),
    ...known,
  });
  store.clips.push(clip);
  return clip;
}

/** @param {LocalClip} clip */
export const isUnsaved = (clip) => clip.recorded && !clip.saved;

/** @param {LocalClip} clip */
export function saveClip(clip) {
  save(clip.file, clip.file.name);
  clip.saved = true;
}

/**
 * Stops its upload, if there is one. A result that it has stays.
 * @param {LocalClip} clip
 */
export function discardClip(clip) {
  clip.task.cancel();
  store.clips = store.clips.filter((each) => each !== clip);
  if (store.staged === clip) store.staged = null;
}

/**
 * Puts a clip on the stage, and sends it as the filing form says.
 * @param {LocalClip} clip
 */
export async function score(clip) {
  const subject = store.filing.subject.trim();
  const profile = subject && store.filing.always ? "always" : null;
  const fields = { video: clip.file, subject, profile, domain: store.filing.domain };
  Object.assign(clip, { id: null, subject: subject || null });
  store.staged = clip;
  dismissDeletions("score");
  go("score");
  const sent = await clip.task.run(async (control) => {
    control.report("Uploading", 0);
    await checkUpload([clip.file]);
    /** @type {Prediction} */
    const { id, sha256 } = await clip.upload(path(["predictions"]), fields, control);
    return { id, sha256, tooLate: control.cancel.aborted && !(await cancelJob(id)) };
  });
  changed();
  const { problem } = clip.task;
  if (problem && problem.code !== "canceled" && store.staged !== clip) {
    say(`${clip.file.name} was not sent. ${problem.message}`);
  }
  if (!sent) return;
  const { id, sha256, tooLate } = sent;
  Object.assign(clip, { id, sha256 });
  store.ownResults = [...new Set([id, ...store.ownResults])].slice(0, MOST_OWN_RESULTS);
  if (store.staged !== clip) return;
  store.staged = null;
  store.lastAddress.set("score", address("score", id));
  if (!isAt("score")) return;
  redirect("score", id);
  if (tooLate) say(TOO_LATE);
}
