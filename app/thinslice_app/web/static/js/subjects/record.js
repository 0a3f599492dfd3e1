// What the service holds on one person: the profile, their results, and their clips in domains.

import { activity } from "../shared/activity.js";
import { address, go } from "../shared/address.js";
import { allDomains, find, get, path } from "../shared/api.js";
import { button, field, h, oneAtATime } from "../shared/dom.js";
import { count } from "../shared/format.js";
import { resultList } from "../shared/results.js";
import { scores } from "../shared/scores.js";

function standing({ in_profile: counts, profile_reason: reason }) {
  if (counts === null) return null;
  return counts ? ". Counts toward the profile." : `. Stays out. ${reason?.message ?? ""}`;
}

/** The first page of results, and a button for each further one. */
function results(first, pageAt) {
  const task = activity();
  let cursor = first.next_cursor;
  const more = button(
    "Show more",
    oneAtATime(async () => {
      const page = await task.run(() => pageAt(cursor));
      if (!page) return;
      more.before(resultList(page.items, standing));
      cursor = page.next_cursor;
      more.hidden = !cursor;
    }),
  );
  more.hidden = !cursor;
  if (!first.items.length) return h("p.aside", "No results are stored under this subject.");
  return [resultList(first.items, standing), more, task.element];
}

function domainClips(domains) {
  const items = domains.flatMap(({ name, clips }) => {
    const held = clips.length;
    const link = h("a", { href: address("domains", name) }, name);
    return held ? h("li", link, h("small", count(held, "clip"))) : [];
  });
  return items.length > 0 && [h("h3", "In domains"), h("ul.results", items)];
}

function modelChoice(subject, domain, domains) {
  const names = domains.filter((each) => each.state === "ready").map((each) => each.name);
  const options = ["", ...names].map((value) =>
    h("option", { value, selected: value === domain }, value || "The base model"),
  );
  const select = h("select", { onchange: () => go("subjects", subject, select.value) }, options);
  return names.length > 0 && field("As scored by", select);
}

function summary({ clips, other_model_clips: older, estimated_clips: estimated, others }) {
  const sentences = [
    `It pools ${count(clips, "different clip")}.`,
    older && `Another base model scored ${older} of them.`,
    estimated && `For ${estimated} of them, this domain’s scores are estimates.`,
    others.length && "Clips scored by a model with other labels are left out.",
  ];
  return h("p.aside", sentences.filter(Boolean).join(" "));
}

export async function record(subject, domain, signal) {
  const pageAt = (cursor) => get(path(["predictions"], { subject, cursor, limit: 20 }), signal);
  const [profile, first, domains, stored] = await Promise.all([
    find(path(["subjects", subject], { domain }), signal),
    pageAt(),
    allDomains(signal),
    find(path(["erasures:preview"], { subject }), signal),
  ]);
  return h(
    "div.columns",
    h(
      "div.behind",
      h("h3", "Clips sent under this subject"),
      results(first, pageAt),
      domainClips(stored?.domains ?? []),
    ),
    h(
      "div.profile",
      h("h3", "Profile"),
      modelChoice(subject, domain, domains),
      profile
        ? [summary(profile), scores(profile)]
        : h("p.aside", "There is no profile here, since no clip counts toward one."),
    ),
  );
}
