// The service's results, or those of this tab if the key may read no others.

import { get, isActive, path } from "../shared/api.js";
import { component, h } from "../shared/dom.js";
import { resultList, usePages } from "../shared/lists.js";
import { replyProblem } from "../shared/problems.js";
import { may, store } from "../store/state.js";

/**
 * @param {import("../shared/lists.js").PageQuery} query
 * @param {AbortSignal} signal
 * @returns {Promise<Page<Prediction>>}
 */
async function load(query, signal) {
  if (may("read")) return get(path(["predictions"], query), signal);
  const end = Number(query.cursor) + query.limit;
  const ids = store.ownResults.slice(Number(query.cursor), end);
  // A result that was deleted, or that another key made, is refused and left out.
  const found = await Promise.allSettled(ids.map((id) => get(path(["predictions", id]), signal)));
  const items = found.flatMap((each) => (each.status === "fulfilled" ? each.value : []));
  return { items, next_cursor: end < store.ownResults.length ? String(end) : null };
}

/** @param {Prediction} prediction */
const describe = ({ subject, model }) =>
  [subject, model.domain].map((each) => each && [", ", h("bdi", each)]);

export const recentResults = component([], () => {
  const { reply, searchBox, pager } = usePages(load, isActive);
  return () => {
    const { items = [], search, cursor } = reply.data ?? {};
    // The masthead says when the service is away.
    const problem = !reply.problem?.passing && replyProblem(reply);
    if (!items.length && !search && !cursor && !problem) return null;
    return h(
      "section.margined.recent",
      h("div", h("h2", "Results"), may("read") && searchBox("Search by file or subject")),
      h(
        "div",
        problem ||
          (items.length ? resultList(items, describe) : h("p.aside", "No result matches.")),
        pager(),
      ),
    );
  };
});
