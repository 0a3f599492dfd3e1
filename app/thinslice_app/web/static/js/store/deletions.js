// Deleting, and saying that something is gone only once it has left the service's disks.

import { get, path, pause, request } from "../shared/api.js";
import { button, h } from "../shared/dom.js";
import { moment } from "../shared/format.js";
import { asProblem } from "../shared/problems.js";
import { isAt } from "./address.js";
import { store } from "./state.js";

/**
 * @typedef {object} Deletion
 * @property {string} section Its notice is shown on this section's first page, which shows nobody.
 * @property {string} what It is kept in the tab's storage, so it must name no person.
 * @property {string} id
 * @property {string} asked
 * @property {"pending" | "done" | "unconfirmed" | "unanswered"} status
 */

const OUTCOMES = {
  done: "has been deleted",
  unconfirmed: "can’t be confirmed as off the disks",
  unanswered: "may not have been deleted, since the service didn’t answer. Check, and try again",
};

/**
 * If no answer comes, the service may or may not have deleted it. That is thrown as a problem, so
 * that the user can try again, unless the caller is to `forgetAnyway`.
 * @param {string} from
 * @param {{section: string, what: string, headers?: Record<string, string>, forgetAnyway?: boolean}} options
 */
export async function sendDeletion(from, { section, what, headers, forgetAnyway }) {
  /** @type {Deletion} */
  const deletion = { section, what, id: "", asked: new Date().toISOString(), status: "done" };
  try {
    const id = (await request("DELETE", from, { headers }))?.id; // Only a 202 has a body.
    if (id) Object.assign(deletion, { id, status: "pending" });
  } catch (error) {
    if (!(asProblem(error).unanswered && forgetAnyway)) throw error;
    deletion.status = "unanswered";
  }
  dismissDeletions(section);
  store.deletions.push(deletion);
  follow(store.deletions[store.deletions.length - 1]);
}

/** @param {Deletion} deletion */
async function follow(deletion) {
  while (deletion.status === "pending") {
    try {
      deletion.status = (await get(path(["deletions", deletion.id]))).status;
    } catch (error) {
      if (!asProblem(error).passing) deletion.status = "unconfirmed";
    }
    await pause(1500);
  }
}

export const resumeDeletions = () => store.deletions.forEach(follow);

/**
 * Drops the notices of a section's finished deletions.
 * @param {string} section
 */
export function dismissDeletions(section) {
  store.deletions = store.deletions.filter(
    (each) => each.section !== section || each.status === "pending",
  );
}

export function deletionNotices() {
  /** @param {Deletion} deletion */
  function notice({ section, what, asked, status }) {
    if (status === "pending") {
      const text = `${what} can no longer be read, but is not yet off the service’s disks.`;
      return h("p.notice", `${text} The deletion was asked for on ${moment(asked)}.`);
    }
    const dismiss = button("Dismiss", () => dismissDeletions(section), "link");
    return h(
      status === "done" ? "p.notice" : "p.notice.bad",
      `${what} ${OUTCOMES[status]}. `,
      dismiss,
    );
  }
  const showsClip = isAt("score") && store.staged;
  return !showsClip && store.deletions.filter(({ section }) => isAt(section)).map(notice);
}
