// Work that the user starts, and the place that shows its progress and what went wrong.

import { reactive } from "../../vendor/vue.js";
import { button, h, REVEALED } from "./dom.js";
import { percent } from "./format.js";
import { asProblem, problemNotice } from "./problems.js";

/**
 * @typedef {object} Control
 * @property {(text: string, share?: number) => void} report
 * @property {AbortSignal} signal It aborts when nobody is watching any more.
 * @property {AbortSignal} cancel It aborts when the user wants the work undone.
 *
 * @typedef {object} Task
 * @property {boolean} running
 * @property {boolean} cancelling
 * @property {{text: string, share?: number} | null} progress
 * @property {Problem | null} problem
 * @property {<Result>(work: (control: Control) => Promise<Result>) => Promise<Result | undefined>}
 *   run
 *   Runs in place of any earlier work. It resolves to undefined if it failed or was replaced.
 * @property {() => void} cancel
 * @property {() => void} clear
 */

/** @returns {Task} */
export function newTask() {
  const IDLE = { running: false, cancelling: false, progress: null, problem: null };
  let watching = new AbortController();
  let undoing = new AbortController();

  /** @type {Task} */
  const task = reactive({
    ...IDLE,
    async run(work) {
      task.clear();
      [watching, undoing] = [new AbortController(), new AbortController()];
      const { signal } = watching;
      /** @type {Control["report"]} */
      const report = (text, share) => {
        if (!signal.aborted) task.progress = { text, share };
      };
      task.running = true;
      try {
        const result = await work({ report, signal, cancel: undoing.signal });
        if (signal.aborted) return;
        Object.assign(task, IDLE);
        return result;
      } catch (error) {
        if (!signal.aborted) Object.assign(task, IDLE, { problem: asProblem(error) });
      }
    },
    cancel() {
      task.cancelling = task.running;
      undoing.abort();
    },
    clear() {
      watching.abort();
      Object.assign(task, IDLE);
    },
  });
  return task;
}

/** @param {{text: string, share?: number}} progress @param {(() => unknown) | false} [onCancel] */
export function progressBar({ text, share }, onCancel) {
  const known = share !== undefined;
  return h(
    "div.progress",
    REVEALED,
    h("span", { role: "status" }, text),
    h("span.amount", known && percent(share)),
    onCancel ? button("Cancel", onCancel, "link") : h("span"),
    h("progress", { key: String(known), "aria-label": "Progress", ...(known && { value: share }) }),
  );
}

/** @param {Task} task @param {{cancellable?: boolean}} [options] */
export function taskStatus(task, { cancellable = false } = {}) {
  if (task.problem) return h("div", { key: "problem", ...REVEALED }, problemNotice(task.problem));
  if (task.cancelling) return progressBar({ text: "Cancelling" });
  return task.progress && progressBar(task.progress, cancellable && task.cancel);
}
