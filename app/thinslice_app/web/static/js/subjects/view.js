// Subjects: find a person, see their profile and the clips behind it, and erase them.

import { get, path } from "../shared/api.js";
import { component, h } from "../shared/dom.js";
import { count } from "../shared/format.js";
import { usePages } from "../shared/lists.js";
import { replyProblem } from "../shared/problems.js";
import { address, go } from "../store/address.js";
import { may, store } from "../store/state.js";
import { record } from "./record.js";

/** @param {Api["FoundSubject"]} subject */
function item({ id, predictions, domain_clips: clips, has_profile: hasProfile }) {
  const facts = [
    predictions && count(predictions, "result"),
    clips && `${count(clips, "clip")} in domains`,
    hasProfile ? "a profile" : "no profile",
  ];
  const link = h("a", { href: address("subjects", id) }, h("bdi", id));
  return h("li", { key: id }, link, h("small", facts.filter(Boolean).join(", ")));
}

const directory = component([], () => {
  const { reply, typed, searchBox, pager } = usePages(
    /** @returns {Promise<Page<Api["FoundSubject"]>>} */
    async (query, signal) =>
      may("read")
        ? get(path(["subjects:search"], query), signal)
        : { items: [], next_cursor: null },
  );

  /** @param {Event} event */
  function onSubmit(event) {
    event.preventDefault();
    go("subjects", typed.value.trim());
  }

  function found() {
    if (!may("read")) return h("p.aside", "Your key can’t list people. Type a whole id.");
    if (!reply.data) return null;
    const { items, search } = reply.data;
    const nobody = search ? "No id holds this text." : "No clip has been sent under a subject yet.";
    return items.length ? h("ul.results", items.map(item)) : h("p.aside", nobody);
  }

  return () =>
    h(
      "div.directory",
      h("form.lookup", { onSubmit }, searchBox("Search by id"), h("button.primary", "Look up")),
      replyProblem(reply) ?? found(),
      pager(),
    );
});

export const subjectsView = component([], () => () => {
  const subject = store.route[1]?.normalize("NFC").trim();
  return h("div.view", subject ? record({ key: subject, subject }) : directory({}));
});
