// One domain: its running job, one version's report and clips, and the list of its versions.

import { computed } from "../../vendor/vue.js";
import { find, form, get, isActive, path, request } from "../shared/api.js";
import { confirmLoss } from "../shared/dialog.js";
import { button, CATCHES_FOCUS, component, h, notices } from "../shared/dom.js";
import { count, listed } from "../shared/format.js";
import { cancelJob, progressOf, TOO_LATE } from "../shared/jobs.js";
import { failure, problemNotice, replyProblem } from "../shared/problems.js";
import { newTask, progressBar, taskStatus } from "../shared/tasks.js";
import { address, go, redirect, say } from "../store/address.js";
import { sendDeletion } from "../store/deletions.js";
import { forgetDomain } from "../store/forget.js";
import { useReply } from "../store/replies.js";
import { changed, may, store } from "../store/state.js";
import { candidate } from "./candidate.js";
import { openDraft } from "./draft.js";
import { clipFit } from "./fit.js";
import { report } from "./report.js";
import { trial } from "./trial.js";
import { versions } from "./versions.js";

/**
 * The domain, the version with this number or else the active or newest one, and the active one.
 * @param {string} name
 * @param {number} number
 * @param {AbortSignal} signal
 */
async function read(name, number, signal) {
  /** @type {Api["Domain"]} */
  const domain = await get(path(["domains", name]), signal);
  const { active_version: activeNumber, newest_version: newest } = domain;
  const known = domain.versions.map((each) => each.version);
  const wanted = [number, activeNumber, known.at(-1)].find((each) => each && known.includes(each));
  /** @param {number | null | undefined} at */
  const version = (at) => (at ? find(path(["domains", name, "versions", at]), signal) : null);
  /** @type {[VersionDetail | null, VersionDetail | null, Api["Suggestions"] | null]} */
  const [shown, active, suggestions] = await Promise.all([
    version(wanted),
    wanted === activeNumber ? null : version(activeNumber),
    newest && find(path(["domains", name, "suggestions"], { version: newest, limit: 1 }), signal),
  ]);
  return { number, domain, shown, active, suggestions };
}

/** @type {(props: {key: string, name: string, summary?: DomainSummary}) => Child} */
export const domainDetail = component(["name", "summary"], (props) => {
  const { name } = props;
  const task = newTask();
  // The list of domains is polled. This larger reply is read again only when that shows a change.
  const stamp = computed(() => {
    const { etag, job, active_version: active } = props.summary ?? {};
    return [etag, active, job?.id, job && isActive(job)].join();
  });
  const reply = useReply((signal) => {
    void stamp.value;
    return read(name, Number(store.route[2] ?? 0), signal);
  });

  /**
   * Makes one change to the domain as the user saw it.
   * @param {Api["Domain"]} domain
   * @param {string} text
   * @param {(headers: Record<string, string>) => Promise<unknown>} send
   */
  async function change(domain, text, send) {
    await task.run(({ report }) => {
      report(text);
      return send({ "If-Match": domain.etag });
    });
    changed();
  }

  /** @param {Api["Domain"]} domain @param {number} version */
  const activate = (domain, version) =>
    change(domain, "Activating", (headers) =>
      request("PUT", path(["domains", name, "active-version"]), {
        body: JSON.stringify({ version }),
        headers: { ...headers, "Content-Type": "application/json" },
      }),
    );

  /** @param {Api["Domain"]} domain */
  const refit = (domain) =>
    change(domain, "Starting", (headers) =>
      request("POST", path(["domains", name, "clips"]), {
        body: form({ method: domain.method }),
        headers,
      }),
    );

  /** @param {Api["Domain"]} domain @param {Api["Job"]} job */
  async function cancel(domain, job) {
    const text = "Any clips and labels that were sent with it are dropped.";
    if (domain.versions.length && !(await confirmLoss("Cancel the job?", text, "Cancel it")))
      return;
    await change(domain, "Cancelling", async () => (await cancelJob(job.id)) || say(TOO_LATE));
  }

  /** @param {Api["Domain"]} domain */
  async function remove(domain) {
    const { clips, versions, used_by: users } = domain;
    const text = [
      `Its ${count(clips, "clip")} and ${count(versions.length, "version")} are deleted for good. `,
      "Results and the base model’s profiles stay.",
      users.length > 0 &&
        ` The versions of ${listed(users)} that learnt from it are withdrawn and fitted again.`,
    ];
    if (!(await confirmLoss(`Delete ${name}?`, text, "Delete for good"))) return;
    await change(domain, "Deleting", async (headers) => {
      await sendDeletion(path(["domains", name]), {
        section: "domains",
        what: `The domain ${name}`,
        headers,
      });
      if (store.route[1] === name) redirect("domains");
      forgetDomain(name);
    });
  }

  /**
   * Opens the form, which goes on from the newest work.
   * @param {Partial<Draft>} [start]
   */
  function edit(start) {
    Object.assign(openDraft(name), start);
    go("domains", name);
    scrollTo(0, 0);
  }

  /** @param {Api["Domain"]} domain @param {Api["Job"]} job */
  function jobStatus(domain, job) {
    if (job.status === "succeeded") return null;
    if (isActive(job)) {
      const bar =
        !task.running && progressBar(progressOf(job), may("adapt") && (() => cancel(domain, job)));
      return [bar, h("p.aside", "The job goes on if you close this page.")];
    }
    const hasNone = domain.state === "failed";
    const effect = hasNone ? "there is no version to use" : "it changed nothing";
    return [
      h("p.notice", `The last job ${job.error ? "failed" : "was cancelled"}, so ${effect}.`),
      job.error && problemNotice(failure(job)),
      hasNone && may("adapt") && button("Fit again", () => refit(domain)),
    ];
  }

  /** @param {Awaited<ReturnType<typeof read>>} data @param {boolean} mayEdit */
  function body({ number, domain, shown, active }, mayEdit) {
    const newest = domain.newest_version ?? 0;
    const link = h("a", { href: address("domains", name, newest) }, `version ${newest}`);
    const remarks = notices([
      number > 0 && number !== shown?.version && `There is no version ${number}.`,
      shown?.active &&
        newest > shown.version && ["The newest work is ", link, ", which is not active."],
    ]);
    if (!shown) return remarks;
    const { version } = shown;
    const activation =
      mayEdit && button(`Activate version ${version}`, () => activate(domain, version), "primary");
    /** @type {import("./fit.js").Action[]} */
    const actions = [
      { label: "Label", act: (chosen) => edit({ chosen, wantsFocus: true }) },
      { label: "Remove", act: (clip) => edit({ removed: new Set([clip]) }) },
    ];
    const rival = active?.usable ? active.version : null;
    return [
      remarks,
      !shown.active && candidate(shown, active, activation),
      report(shown),
      clipFit({ key: version, detail: shown, actions: mayEdit ? actions : [] }),
      shown.usable &&
        may("predict") &&
        trial({ key: `${version} ${rival}`, domain: name, version, rival }),
      versions(domain, version),
    ];
  }

  return () => {
    const { data } = reply;
    const title = h("h2.name", CATCHES_FOCUS, h("bdi", name));
    if (!data) return h("article", title, replyProblem(reply) ?? progressBar({ text: "Loading" }));
    const { domain, suggestions } = data;
    const job = props.summary?.job.id === domain.job.id ? props.summary.job : domain.job;
    const mayEdit = may("adapt") && !isActive(domain.job);
    const tools = [
      mayEdit && [
        suggestions?.items[0] && button("Label suggested clips", () => edit({ wantsFocus: true })),
        suggestions && button("Compare pairs", () => edit({ mode: "compare", wantsFocus: true })),
        button("Add clips or correct labels", () => edit()),
      ],
      may("erase") && button("Delete", () => remove(domain), "danger"),
    ];
    return h(
      "article",
      h("div.titled", title, h("div.actions", tools)),
      replyProblem(reply),
      taskStatus(task),
      jobStatus(domain, job),
      body(data, mayEdit),
    );
  };
});
