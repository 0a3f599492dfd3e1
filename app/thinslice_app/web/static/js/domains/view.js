// Domains: the list at the side, and beside it one domain or a form.

import { watchEffect } from "../../vendor/vue.js";
import { isActive } from "../shared/api.js";
import { component, h } from "../shared/dom.js";
import { count } from "../shared/format.js";
import { replyProblem } from "../shared/problems.js";
import { address } from "../store/address.js";
import { useDomains } from "../store/replies.js";
import { may, store } from "../store/state.js";
import { domainDetail } from "./detail.js";
import { openDraft } from "./draft.js";
import { clipsForm } from "./form.js";

/** @param {DomainSummary} domain */
function standing(domain) {
  if (isActive(domain.job)) return "adapting";
  if (domain.state === "ready") return `version ${domain.active_version}`;
  return domain.state === "inactive" ? "no active version" : "not ready";
}

export const domainsView = component([], () => {
  const domains = useDomains();
  const current = () => store.route[1] ?? "";
  watchEffect(() => store.route[0] === "domains" && !current() && may("adapt") && openDraft(""));

  /** @param {string} name @param {Child} label */
  const link = (name, label) =>
    h(
      "a",
      {
        key: name,
        href: address("domains", name),
        class: { new: !name },
        "aria-current": name === current() ? "page" : null,
      },
      label,
    );

  /** @param {DomainSummary} domain */
  function entry(domain) {
    const { name, clips } = domain;
    const facts = [count(clips, "clip"), standing(domain), store.drafts.has(name) && "form open"];
    return link(name, [h("b", name), h("small", facts.filter(Boolean).join(", "))]);
  }

  /** The forms whose domains another program has deleted. */
  const orphans = () =>
    [...store.drafts.keys()].filter(
      (name) => name && domains.data?.every((each) => each.name !== name),
    );

  function pane() {
    const name = current();
    const draft = store.drafts.get(name);
    if (draft) {
      const form = clipsForm({ key: draft.key, draft, domains: domains.data });
      return name ? h("div", h("h2.name", h("bdi", name)), form) : form;
    }
    if (name)
      return domainDetail({
        key: name,
        name,
        summary: domains.data?.find((each) => each.name === name),
      });
    return !may("adapt") && h("p.aside", "Choose a domain. Your key can’t make or change one.");
  }

  return () =>
    h(
      "div.view.domains",
      h(
        "nav.domain-list",
        { "aria-label": "Domains" },
        may("adapt") && link("", h("b", "New domain")),
        domains.data?.map(entry),
        orphans().map((name) => link(name, [h("b", name), h("small", "deleted, form open")])),
        replyProblem(domains),
      ),
      h("div.pane", pane()),
    );
});
