// The place where a task shows its progress, and then what went wrong, if anything did.

import { Problem } from "./api.js";
import { button, fill, h } from "./dom.js";
import { percent } from "./format.js";

function faultItem({ row, column, message }) {
  const place = [row && `Row ${row}`, column && `${row ? "c" : "C"}olumn ${column}`];
  return h("li", (row || column) && h("b", `${place.filter(Boolean).join(", ")}: `), message);
}

export function problemNotice(problem) {
  if (problem instanceof Error && !(problem instanceof Problem)) reportError(problem);
  const { detail = problem.message, code, errors = [] } = problem;
  // A table's detail quotes only its first few faults. The list has them all.
  const text =
    code === "invalid_labels" && errors.length > 1 && detail.includes(errors[0].message)
      ? [
          h("p", "The label table can’t be used yet, so nothing was stored."),
          h("ul", errors.map(faultItem)),
        ]
      : h("p", detail);
  return h("div.notice.bad", { role: "alert" }, text);
}

export const warningNotices = (warnings) => warnings.map(({ message }) => h("p.notice", message));

export function activity() {
  const element = h("div.activity");
  let running = null;

  function clear() {
    running?.abort();
    fill(element);
  }

  /**
   * Runs `task({report, signal})` in place of any earlier one, and resolves to its result, or to
   * undefined if it failed or was stopped. Cancel aborts the signal, unless `onCancel` is given.
   */
  async function run(task, onCancel = clear) {
    clear();
    const { signal } = (running = new AbortController());
    const label = h("span", { role: "status" });
    const amount = h("span.amount");
    const bar = h("progress", { ariaLabel: "Progress" });
    const row = h("div.progress", label, amount, button("Cancel", onCancel, "link"), bar);

    function report(text, share) {
      if (signal.aborted) return;
      if (!row.isConnected) fill(element, row);
      if (label.textContent !== text) label.textContent = text;
      amount.textContent = share === undefined ? "" : percent(share);
      if (share === undefined) bar.removeAttribute("value");
      else bar.value = share;
    }

    try {
      const result = await task({ report, signal });
      signal.throwIfAborted();
      fill(element);
      return result;
    } catch (problem) {
      if (!signal.aborted) fail(problem);
    }
  }

  function fail(problem) {
    fill(element, problemNotice(problem));
    element.scrollIntoView({ block: "nearest" });
  }

  return { element, run, clear, fail };
}
