// Reading the service's data for as long as a view is shown.

import { shallowReactive, toRaw, watchEffect } from "../../vendor/vue.js";
import { get, isActive, path, pause } from "../shared/api.js";
import { asProblem } from "../shared/problems.js";
import { may, store } from "./state.js";

/**
 * Calls `load` now, after `changed()`, and when any state that it reads before its first `await`
 * changes. It also polls while the service is away, or while the data `isUnsettled`.
 * @template Data
 * @param {(signal: AbortSignal) => Data | Promise<Data>} load
 * @param {(data: Data) => unknown} isUnsettled
 * @returns {Reply<Data>}
 */
export function useReply(load, isUnsettled = () => false) {
  /** @type {Reply<Data>} */
  const reply = shallowReactive({ data: undefined, problem: null });
  watchEffect(async (onCleanup) => {
    const controller = new AbortController();
    const { signal } = controller;
    onCleanup(() => controller.abort());
    void store.revision; // Reading it makes this effect depend on it.
    if (!toRaw(reply).problem?.passing) reply.problem = null;
    for (let wait = 150; !signal.aborted; wait = Math.min(wait * 1.3, 1500)) {
      try {
        const data = await load(signal);
        if (signal.aborted) return;
        Object.assign(reply, { data, problem: null });
        if (!isUnsettled(data)) return;
      } catch (error) {
        if (signal.aborted) return;
        reply.problem = asProblem(error);
        if (!reply.problem.passing) {
          reply.data = undefined;
          return;
        }
      }
      await pause(wait);
    }
  });
  return reply;
}

/** Every domain, kept up to date while any has a job. A key that may not see them gets none. */
export function useDomains() {
  /** @param {AbortSignal} signal */
  async function load(signal) {
    /** @type {DomainSummary[]} */
    const domains = [];
    if (!may("read", "adapt")) return domains;
    let cursor = null;
    do {
      /** @type {Page<DomainSummary>} */
      const page = await get(path(["domains"], { cursor }), signal);
      domains.push(...page.items);
      cursor = page.next_cursor;
    } while (cursor);
    return domains.sort((a, b) => a.name.localeCompare(b.name));
  }
  return useReply(load, (domains) => domains.some(({ job }) => isActive(job)));
}
