// The choice of other domains to learn from.

import { checkbox, fill, h } from "../shared/dom.js";

export function sourceChoice(own, before) {
  const element = h("fieldset.sources", { hidden: true });
  const ticked = new Set(before);
  const isChanged = () => ticked.size !== before.length || before.some((name) => !ticked.has(name));
  let offered = "";

  function offer(domains) {
    const names = domains
      .filter(({ name, labelled }) => name !== own() && labelled > 0)
      .map(({ name }) => name);
    if (String(names) === offered) return;
    offered = String(names);
    const box = (name) =>
      checkbox(name, {
        checked: ticked.has(name),
        onchange: ({ target }) => (target.checked ? ticked.add(name) : ticked.delete(name)),
      });
    fill(element, h("legend", "Also learn from"), names.map(box));
    element.hidden = !names.length;
  }

  function fields() {
    if (!isChanged()) return {};
    return ticked.size ? { sources: [...ticked] } : { clear_sources: true };
  }

  return { element, offer, fields, isChanged };
}
