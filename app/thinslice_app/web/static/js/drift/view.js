// Drift: whether recent clips differ from earlier ones, and the way from there to labelling them.

import { ref } from "../../vendor/vue.js";
import { askForClips } from "../domains/draft.js";
import { find, get, path } from "../shared/api.js";
import { button, component, field, h, select } from "../shared/dom.js";
import { useDomainChoice } from "../shared/domain-choice.js";
import { replyProblem } from "../shared/problems.js";
import { newTask, taskStatus } from "../shared/tasks.js";
import { address, go, redirect } from "../store/address.js";
import { useReply } from "../store/replies.js";
import { may, store } from "../store/state.js";
import { driftPicture } from "./picture.js";

const DAY = 86_400_000;
const PERIODS = [
  ["", "The newest clips"],
  ["1", "The last day"],
  ["7", "The last week"],
  ["30", "The last 30 days"],
];
const REFERENCES = { earlier: "Earlier clips", fitted: "The clips it was fitted on" };

export const driftView = component([], () => {
  const task = newTask();
  const [days, against] = [ref(""), ref("")];
  const domain = () => store.route[1] ?? "";
  const domainChoice = useDomainChoice("Model", domain, (name) => redirect("drift", name));
  /** @type {Reply<Api["Drift"]>} */
  const reply = useReply((signal) => {
    const since = days.value && new Date(Date.now() - Number(days.value) * DAY).toISOString();
    return get(path(["drift"], { domain: domain(), since }), signal);
  });

  /** @param {Api["Drift"]} drift */
  async function label({ model, suggestions }) {
    const results = await task.run(({ signal }) =>
      Promise.all(suggestions.map((each) => find(path(["predictions", each.prediction]), signal))),
    );
    if (!results) return;
    askForClips(model.domain ?? "", results.filter(Boolean));
    go("domains", model.domain);
    scrollTo(0, 0);
  }

  /** @param {Api["Drift"]} drift */
  function suggestions(drift) {
    const items = drift.suggestions.map(({ prediction, filename, subject, reference }) => {
      const link = h("a", { href: address("score", prediction) }, h("bdi", filename));
      return h("li", link, h("small", h("bdi", [subject, reference].filter(Boolean).join(", "))));
    });
    return h(
      "section.part",
      h("h3", "Clips to label"),
      h("p.aside", "These differ most, and together they cover the ways in which clips differ."),
      h("ul.results.to-label", items),
    );
  }

  /** @param {Api["Drift"]} drift */
  function findings(drift) {
    const kinds = /** @type {const} */ (["earlier", "fitted"]).filter((kind) => drift[kind]);
    const telling = kinds.find((kind) => drift[kind]?.drifted) ?? kinds[0];
    const kind = kinds.find((each) => each === against.value) ?? telling;
    const comparison = drift[kind];
    const tabs = kinds.map((each) =>
      button(REFERENCES[each], () => (against.value = each), "repeats", {
        "aria-pressed": each === kind,
      }),
    );
    return [
      h(
        "div.verdict",
        { class: { drifted: drift.label_clips } },
        h("p.lead", drift.advice),
        drift.label_clips &&
          may("adapt") &&
          button("Label the suggested clips", () => label(drift), "primary"),
      ),
      taskStatus(task),
      comparison && [
        h(
          "div.titled",
          h("div.tabs", { role: "group", "aria-label": "Compare with" }, tabs),
          h(
            "p.aside",
            h("span.key.before", `${REFERENCES[kind]} (${comparison.clips})`),
            h("span.key.after", `Recent clips (${drift.recent_period.clips})`),
            comparison.drifted &&
              h("span.drifted", h("span.key.after", "Recent, where they drifted")),
          ),
        ),
        driftPicture(comparison),
      ],
      drift.label_clips && suggestions(drift),
    ];
  }

  return () => {
    const period = select(PERIODS, days.value, (value) => (days.value = value));
    return h(
      "div.view.drift",
      h("div.fields", domainChoice(), field("Which clips are recent", period)),
      replyProblem(reply) ?? (reply.data && findings(reply.data)),
    );
  };
});
