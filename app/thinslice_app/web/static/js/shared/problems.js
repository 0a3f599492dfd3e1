// What went wrong, and how the page says it.

import { changed } from "../store/state.js";
import { button, h } from "./dom.js";

// For these codes the service's message is written for programmers, so the page has its own.
const WORDING = new Map(
  Object.entries({
    canceled: "Cancelled.",
    unreachable: "The service didn’t answer. Check that it is running, and try again.",
    insufficient_scope: "Your key doesn’t allow this.",
    queue_full: "The service has too much waiting. Try again in a moment.",
    not_ready: "The service can’t score yet.",
    domain_exists: "A domain has that name already. Choose another.",
    domain_changed: "The domain had changed, so nothing was done. Check it, and try again.",
    domain_not_ready: "The domain has no active version to score with.",
    version_outdated: "This version was fitted on an earlier base model. Fit a new one from it.",
    profile_unavailable: "None of this person’s clips counts on this model. Score them again.",
    too_few_clips: "Too few of the clips can be used. Add more, and fit again.",
    unknown_domain: "There is no such domain. It may have been deleted.",
    unknown_version: "There is no such version. An erasure may have withdrawn it.",
    unknown_source: "A domain that this form learns from has been deleted. Check the form again.",
    unknown_prediction: "There is no such result. It may have been deleted.",
    unknown_subject: "Nothing is stored under this id.",
  }),
);

/** The service's problem details, or the page's own. */
export class Problem extends Error {
  /** @param {Partial<Omit<Api["ProblemDetails"], "code">> & {code?: string}} details */
  constructor({ detail, code = "", status = 0, errors = [] }) {
    super(WORDING.get(code) ?? detail);
    this.code = code;
    this.status = status;
    this.errors = errors;
    this.detail = detail;
  }

  /** Whether the service's answer failed to arrive, here or at a proxy. It may still have acted. */
  get unanswered() {
    return this.code === "unreachable" || [502, 504].includes(this.status);
  }

  /** Whether the same request may well succeed in a moment. */
  get passing() {
    return this.unanswered || this.status === 503;
  }
}

/**
 * Any other error is a fault of the page, and also goes to the console.
 * @param {unknown} error
 */
export function asProblem(error) {
  if (error instanceof Problem) return error;
  reportError(error);
  return new Problem({ detail: `The page failed: ${error}` });
}

/**
 * Why a job or a prediction has no result.
 * @param {Prediction | Api["Job"]} job
 */
export const failure = (job) => new Problem(job.error ?? { code: "canceled" });

/**
 * The service puts the names of fields and values between backticks.
 * @param {string} text
 */
export const marked = (text) => text.split("`").map((part, at) => (at % 2 ? h("i", part) : part));

/** @param {Problem} problem @param {Child} [action] */
export function problemNotice(problem, action) {
  const kind = problem.code === "canceled" ? "p.notice" : "p.notice.bad";
  return h(kind, { role: "alert" }, marked(problem.message), action && [" ", action]);
}

/**
 * For a reply that failed to load.
 * @param {Reply<unknown>} reply
 */
export function replyProblem({ problem }) {
  const mayMend = problem && ![403, 404].includes(problem.status);
  return problem && problemNotice(problem, mayMend && button("Try again", changed, "link"));
}
