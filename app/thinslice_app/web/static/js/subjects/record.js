// What the service holds on one person: the profile, their results, and their clips in domains.

import { find, get, isActive, path } from "../shared/api.js";
import { button, CATCHES_FOCUS, component, h } from "../shared/dom.js";
import { useDomainChoice } from "../shared/domain-choice.js";
import { count } from "../shared/format.js";
import { resultList, usePages } from "../shared/lists.js";
import { replyProblem } from "../shared/problems.js";
import { scores } from "../shared/scores.js";
import { newTask, taskStatus } from "../shared/tasks.js";
import { address, redirect } from "../store/address.js";
import { useReply } from "../store/replies.js";
import { may, store } from "../store/state.js";
import { erase } from "./erasure.js";

/** @param {Prediction} prediction */
function standing({ in_profile: counts, profile_reason: reason }) {
  if (typeof counts !== "boolean") return null;
  return counts ? ". Counts toward the profile." : `. Stays out. ${reason?.message ?? ""}`;
}

/** @param {Api["Subject"]} profile */
function summary({ clips, other_model_clips: older, estimated_clips: estimated }) {
  return h(
    "p.aside",
    `It pools ${count(clips, "different clip")}.`,
    older > 0 && ` Another base model scored ${older} of them.`,
    estimated > 0 && ` For ${estimated} of them, this domain’s scores are estimates.`,
  );
}

/** @param {Api["AffectedDomain"][]} domains */
function domainClips(domains) {
  const items = domains.flatMap(({ name, clips }) => {
    const link = h("a", { href: address("domains", name) }, name);
    return clips.length ? h("li", link, h("small", h("bdi", clips.join(", ")))) : [];
  });
  return items.length > 0 && [h("h3", "In domains"), h("ul.results", items)];
}

/** @type {(props: {subject: string, domains: Api["AffectedDomain"][]}) => Child} */
const holdings = component(["subject", "domains"], (props) => {
  const { subject } = props;
  const domain = () => store.route[2] ?? "";
  const domainChoice = useDomainChoice("As scored by", domain, (name) =>
    redirect("subjects", subject, name),
  );
  const results = usePages(
    /** @returns {Promise<Page<Prediction>>} */
    (query, signal) => get(path(["predictions"], { ...query, subject }), signal),
    isActive,
  );
  /** @type {Reply<Api["Subject"] | null>} */
  const profile = useReply((signal) =>
    find(path(["subjects", subject], { domain: domain() }), signal),
  );

  function pooled() {
    const { data } = profile;
    if (data === null) return h("p.aside", "There is no profile, since no clip counts toward one.");
    return data && [summary(data), scores(data)];
  }

  return () => {
    const items = results.reply.data?.items;
    return h(
      "div.columns.record",
      h("div.profile", h("h3", "Profile"), domainChoice(), replyProblem(profile) ?? pooled()),
      h(
        "div.behind",
        h("h3", "Clips sent under this subject"),
        replyProblem(results.reply),
        items &&
          (items.length ? resultList(items, standing) : h("p.aside", "No results are stored.")),
        results.pager(),
        domainClips(props.domains),
      ),
    );
  };
});

/** @type {(props: {key: string, subject: string}) => Child} */
export const record = component(["subject"], ({ subject }) => {
  const task = newTask();
  /** @type {Reply<Api["ErasurePreview"]>} */
  const stored = useReply((signal) => get(path(["erasures:preview"], { subject }), signal));
  const onErase = () => task.run((control) => erase(subject, control));

  // The id is shown only while something is stored under it, since the history may lead back here.
  return () => [
    h("p.back", h("a", { href: address("subjects") }, "All subjects")),
    replyProblem(stored),
    stored.data && [
      h(
        "div.titled",
        h("h2.name", CATCHES_FOCUS, h("bdi", subject)),
        may("erase") && button("Erase this person", onErase, "danger"),
      ),
      taskStatus(task),
      may("read")
        ? holdings({ subject, domains: stored.data.domains })
        : h("p.aside", "Your key can erase a person, but not see their data."),
    ],
  ];
});
