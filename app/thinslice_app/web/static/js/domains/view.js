// Domains: the list at the side, and beside it one domain or the form for a new one.

import { problemNotice } from "../shared/activity.js";
import { get } from "../shared/api.js";
import { button, fill, h } from "../shared/dom.js";
import { count } from "../shared/format.js";
import { isActive } from "../shared/jobs.js";
import { domainDetail } from "./detail.js";
import { clipsForm } from "./form.js";

async function allDomains() {
  const domains = [];
  let cursor = "";
  do {
    const page = await get(`v1/domains${cursor && `?cursor=${encodeURIComponent(cursor)}`}`);
    domains.push(...page.items);
    cursor = page.next_cursor;
  } while (cursor);
  return domains.sort((a, b) => a.name.localeCompare(b.name));
}

function standing(domain) {
  if (isActive(domain.job)) return "adapting";
  return domain.state === "ready" ? `version ${domain.active_version}` : "not ready";
}

export function domainsView() {
  const list = h("nav.domain-list", { ariaLabel: "Domains" });
  const pane = h("div.pane");
  const drafts = new Map(); // each domain's unsent form, kept while the user looks elsewhere
  let current, detail;
  let form = newForm();

  function newForm() {
    return clipsForm(null, ({ name }) => {
      form = newForm();
      location.hash = `#/domains/${name}`;
    });
  }

  function link(name, ...label) {
    const href = name ? `#/domains/${name}` : "#/domains";
    return h("a", { href, ariaCurrent: name === current ? "page" : null }, label);
  }

  async function refresh() {
    try {
      const domains = await allDomains();
      const focused = list.contains(document.activeElement);
      const links = domains.map((each) =>
        link(
          each.name,
          h("b", each.name),
          h("small", `${count(each.clips, "clip")}, ${standing(each)}`),
        ),
      );
      fill(list, link("", h("b", "New domain")), links);
      if (focused) list.querySelector("[aria-current]")?.focus();
      form.knowDomains(domains);
    } catch (problem) {
      fill(
        list,
        problemNotice(problem),
        button("Try again", () => open(current)),
      );
    }
  }

  function open(name = "") {
    current = name;
    detail?.close();
    const onDraftDone = () => {
      drafts.delete(name);
      if (current !== name) return;
      open(name);
      scrollTo(0, 0);
    };
    detail = name ? domainDetail(name, { drafts, onChange: refresh, onDraftDone }) : null;
    fill(pane, (detail ?? form).element);
    if (!name) refresh();
  }

  addEventListener("beforeunload", (event) => {
    if ([form, ...drafts.values()].some((each) => each.hasWork())) event.preventDefault();
  });
  return { element: h("div.domains", list, pane), open };
}
