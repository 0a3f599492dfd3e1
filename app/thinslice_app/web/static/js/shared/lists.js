// Lists that are paged and searched, and the list of results.

import { reactive, ref, watch } from "../../vendor/vue.js";
import { address } from "../store/address.js";
import { useReply } from "../store/replies.js";
import { button, h, tag, textInput } from "./dom.js";
import { moment } from "./format.js";

/** @typedef {{search: string, cursor: string | null, limit: number}} PageQuery */

const PAGE_SIZE = 10;

/**
 * One page at a time of a list that `load` reads.
 * @template Item
 * @param {(query: PageQuery, signal: AbortSignal) => Promise<Page<Item>>} load
 * @param {(item: Item) => boolean} isUnsettled
 */
export function usePages(load, isUnsettled = () => false) {
  const typed = ref("");
  const place = reactive({ search: "", cursors: /** @type {string[]} */ ([]) });
  const reply = useReply(
    async (signal) => {
      const query = { search: place.search, cursor: place.cursors.at(-1) ?? null };
      return { ...query, ...(await load({ ...query, limit: PAGE_SIZE }, signal)) };
    },
    ({ items }) => items.some(isUnsettled),
  );
  watch(typed, (text, _, onCleanup) => {
    const timer = setTimeout(() => Object.assign(place, { search: text.trim(), cursors: [] }), 200);
    onCleanup(() => clearTimeout(timer));
  });

  /** @param {string} label */
  function searchBox(label) {
    const attributes = { type: "search", "aria-label": label, placeholder: label };
    return textInput(typed.value, (text) => (typed.value = text), attributes);
  }

  // The buttons are never `disabled`, since a button would then lose the keyboard's focus.
  function pager() {
    const { cursors } = place;
    const next = reply.data?.next_cursor;
    const forward = () => next && !cursors.includes(next) && cursors.push(next);
    if (!next && !cursors.length) return null;
    return h(
      "div.actions.pager",
      button("Previous", () => cursors.pop(), "repeats", { "aria-disabled": !cursors.length }),
      button("Next", forward, "repeats", { "aria-disabled": !next }),
      h("small", { role: "status" }, `Page ${cursors.length + 1}`),
    );
  }

  return { reply, typed, searchBox, pager };
}

const STATUS = { queued: "waiting", running: "scoring", failed: "failed", canceled: "cancelled" };

/**
 * @param {Prediction[]} predictions
 * @param {(each: Prediction) => Child} describe What follows its time.
 */
export function resultList(predictions, describe) {
  const items = predictions.map((each) =>
    h(
      "li",
      { key: each.id },
      h("a", { href: address("score", each.id) }, h("bdi", each.filename || each.id)),
      each.status !== "succeeded" && tag(STATUS[each.status]),
      h("small", moment(each.created_at), describe(each)),
    ),
  );
  return h("ul.results", items);
}
