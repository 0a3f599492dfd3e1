// Shows the view that the address names. Unsent work is in the store, so switching loses none.

import { createApp, watch, watchEffect } from "../vendor/vue.js";
import { hasUnsentWork } from "./domains/draft.js";
import { domainsView } from "./domains/view.js";
import { driftView } from "./drift/view.js";
import { footer, keyForm, masthead } from "./frame.js";
import { isUnsaved } from "./score/clips.js";
import { scoreView } from "./score/view.js";
import { get } from "./shared/api.js";
import { dialog } from "./shared/dialog.js";
import { h, notices } from "./shared/dom.js";
import { replyProblem } from "./shared/problems.js";
import { readAddress, redirect } from "./store/address.js";
import { deletionNotices, dismissDeletions, resumeDeletions } from "./store/deletions.js";
import { useReply } from "./store/replies.js";
import { changed, may, store } from "./store/state.js";
import { subjectsView } from "./subjects/view.js";

const SECTIONS = [
  {
    id: "score",
    name: "Score",
    view: scoreView,
    scopes: ["predict", "read"],
    title: "How does someone come across?",
    about:
      "These are first impressions: what strangers would say at a glance, not who someone is. " +
      "They are unfit for deciding about a person.",
  },
  {
    id: "domains",
    name: "Domains",
    view: domainsView,
    scopes: ["read", "adapt"],
    title: "Adapt it to your own clips",
    about:
      "A domain is the base model adjusted to your people, your raters or traits of your own. " +
      "It takes a few clips, and keeps them until you delete it.",
  },
  {
    id: "subjects",
    name: "Subjects",
    view: subjectsView,
    scopes: ["read", "erase"],
    title: "One person, over many clips",
    about:
      "A subject is a person whom you named when you sent a clip. Their profile pools the clips " +
      "that show them, until you erase them.",
  },
  {
    id: "drift",
    name: "Drift",
    view: driftView,
    scopes: ["read"],
    title: "Have your clips changed?",
    about:
      "Scores hold for clips like those that the model was fitted on. When recent clips drift " +
      "away from them, new labels can bring it back.",
  },
];

function setup() {
  /** @type {Reply<Api["KeyRights"]>} */
  const rights = useReply((signal) => get("v1/key", signal));
  const allowed = () => SECTIONS.filter(({ scopes }) => may(...scopes));
  const current = () => allowed().find(({ id }) => id === store.route[0]);

  watchEffect(() => {
    if (rights.data) store.scopes = rights.data.scopes;
    if (allowed().length && !current()) redirect(allowed()[0].id);
    document.title = [current()?.name, "thinslice"].filter(Boolean).join(" · ");
  });
  watch(
    () => store.route,
    (now, before) => {
      if (now.join() === before.join() || !before.length) return;
      if (before.length === 1) dismissDeletions(before[0]);
      if (now[0] !== before[0]) document.querySelector("h1")?.focus();
    },
    { flush: "post" },
  );

  return () => {
    const section = current();
    return [
      masthead(allowed()),
      h(
        "main",
        store.needsKey && keyForm({}),
        !store.scopes && replyProblem(rights),
        section && [
          h(
            "div.opening",
            {
              class: { brief: store.route.length > 1 || (section.id === "score" && store.staged) },
            },
            h("h1", { tabindex: -1 }, section.title),
            h("p", section.about),
          ),
          h("div", { role: "status" }, deletionNotices(), notices([store.notice?.text])),
          section.view({ key: store.erasures }),
        ],
      ),
      footer({}),
      store.question && dialog(store.question),
    ];
  };
}

/**
 * The second click of a double click would repeat the first, or hit what took its place.
 * @param {MouseEvent} event
 */
function ignoreSecondClick(event) {
  const target = /** @type {Element} */ (event.target);
  const isControl = target.matches("dialog") || target.closest("a, button:not(.repeats)");
  if (event.detail < 2 || !isControl) return;
  event.preventDefault();
  event.stopPropagation();
}

/**
 * A file dropped beside its target would otherwise replace the page.
 * @param {DragEvent} event
 */
function keepPage(event) {
  if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
}

addEventListener("mousedown", ignoreSecondClick, true);
addEventListener("click", ignoreSecondClick, true);
addEventListener("dragover", keepPage);
addEventListener("drop", keepPage);
addEventListener("hashchange", () => {
  readAddress();
  scrollTo(0, 0);
});
addEventListener("beforeunload", (event) => {
  const hasWork = store.clips.some(isUnsaved) || [...store.drafts.values()].some(hasUnsentWork);
  if (hasWork) event.preventDefault();
});
document.addEventListener("visibilitychange", () => document.hidden || changed());

readAddress();
resumeDeletions();
const app = createApp({ setup });
app.config.errorHandler = (/** @type {unknown} */ error) => reportError(error);
app.mount("#page");
