// The form that makes a domain, or changes its clips and labels.

import { computed, onUnmounted, ref, watch } from "../../vendor/vue.js";
import { confirmLoss } from "../shared/dialog.js";
import {
  button,
  CATCHES_FOCUS,
  component,
  field,
  h,
  notices,
  select,
  textInput,
} from "../shared/dom.js";
import { chooser, TABLES, takesDrops, VIDEOS } from "../shared/files.js";
import { count } from "../shared/format.js";
import { taskStatus } from "../shared/tasks.js";
import { store } from "../store/state.js";
import { addFiles, checkBase, clipsOf, discardDraft, isChanged, rebase } from "./draft.js";
import { labeller } from "./labeller.js";
import { pairLabeller } from "./pairs.js";
import { saveDraft } from "./saving.js";
import { ownTraits, sourceChoice } from "./settings.js";
import { chooseTable, labelTable } from "./table.js";

const NAME_RULE = "Letters, digits, dots, dashes and underscores, starting with a letter or digit.";
const MODES = /** @type {const} */ ([
  ["rate", "Rate each clip"],
  ["compare", "Compare pairs"],
]);

/** @param {File} file */
const isTable = (file) => TABLES.split(",").some((end) => file.name.toLowerCase().endsWith(end));

/** @param {Draft} draft */
function nameField(draft) {
  const pattern = "\\s*[A-Za-z0-9][A-Za-z0-9._\\-]*\\s*";
  const rules = { required: true, maxlength: 64, pattern, title: NAME_RULE };
  return field(
    "Name",
    textInput(draft.typedName, (text) => (draft.typedName = text), rules),
    NAME_RULE,
  );
}

/** @param {Draft} draft */
function baseField(draft) {
  const { version, versions = [], active } = draft.base ?? {};
  if (versions.length < 2) return null;
  const options = versions
    .toReversed()
    .map((each) => [String(each), `Version ${each}${each === active ? ", the active one" : ""}`]);
  /** @param {string} value */
  const move = (value) => draft.task.run((control) => rebase(draft, control, Number(value)));
  return field(
    "Build on",
    select(options, String(version), move),
    "Your changes go on top of its clips and labels.",
  );
}

/** @param {Draft} draft */
function wantedClips({ wanted }) {
  const items = wanted.map(({ filename, subject }) =>
    h("li", h("bdi", filename), subject && h("small", ", ", h("bdi", subject))),
  );
  const text = `The service keeps no video of a result, so add ${count(wanted.length, "clip")} from your own files:`;
  return wanted.length > 0 && h("div.notice.wanted", h("p", text), h("ul", items));
}

/** @param {Draft} draft */
function removedClips({ removed }) {
  return [...removed].map((name) => {
    const undo = button("Put it back", () => removed.delete(name), "link", {
      "aria-label": `Put ${name} back`,
    });
    return h("p.aside", { key: name }, "The new version leaves out ", h("bdi", name), ". ", undo);
  });
}

/** @type {(props: {key: number, draft: Draft, domains?: DomainSummary[]}) => Child} */
export const clipsForm = component(["draft", "domains"], (props) => {
  const { draft } = props;
  const submit = ref(/** @type {HTMLElement | null} */ (null));
  const clips = computed(() => clipsOf(draft));

  const readBase = () => draft.task.run((control) => rebase(draft, control));
  if (!draft.base) readBase();
  else if (draft.base.version && !draft.task.running)
    draft.task.run((control) => checkBase(draft, control));

  // Of the videos that drift asks for, those that this tab holds go in at once.
  watch(
    () => Boolean(draft.base) && draft.wanted.length > 0,
    (asks) => {
      const held = store.clips.filter(({ sha256 }) =>
        draft.wanted.some((each) => each.sha256 === sha256),
      );
      if (asks)
        addFiles(
          draft,
          held.map(({ file }) => file),
        );
    },
    { immediate: true },
  );

  // A form with nothing in it is closed when the user leaves, so the next starts from the newest
  // work.
  onUnmounted(() => {
    const isEmpty = draft.domain && !isChanged(draft) && !draft.wanted.length && !draft.sent;
    if (isEmpty && store.drafts.get(draft.domain) === draft) discardDraft(draft.domain);
  });

  /** @param {File[]} files */
  function add(files) {
    if (draft.task.running || !draft.base) return;
    const [table, another] = files.filter(isTable);
    draft.task.clear();
    draft.notes = another ? [`One table is read at a time. This is ${table.name}.`] : [];
    if (table) chooseTable(draft, table);
    addFiles(
      draft,
      files.filter((file) => !isTable(file)),
    );
  }

  /** @param {Event & {target: Element}} event */
  async function onSubmit(event) {
    event.preventDefault();
    for (const video of event.target.querySelectorAll("video")) video.pause();
    await saveDraft(draft);
  }

  async function discard() {
    const text = "The clips and labels in this form have not been saved.";
    if (!isChanged(draft) || (await confirmLoss("Discard your work?", text, "Discard it")))
      discardDraft(draft.domain);
  }

  function labelling() {
    const tabs = MODES.map(([mode, label]) =>
      button(label, () => Object.assign(draft, { mode, wantsFocus: true }), "repeats", {
        "aria-pressed": draft.mode === mode,
      }),
    );
    return [
      h("div.tabs", { role: "group", "aria-label": "How to label" }, tabs),
      draft.mode === "compare"
        ? pairLabeller({ draft, clips: clips.value })
        : labeller({ draft, clips: clips.value, onEnd: () => submit.value?.focus() }),
    ];
  }

  function fields() {
    const advice = draft.domain
      ? "They join the clips below."
      : "At least three. Ten different people is a good start.";
    return h(
      "div.clips-form",
      { inert: draft.task.running },
      draft.domain ? baseField(draft) : nameField(draft),
      ownTraits({ draft }),
      wantedClips(draft),
      h(
        "div.dropzone",
        h("div", h("p.lead", "Drop clips here"), h("p.aside", advice)),
        chooser("Choose clips", { accept: VIDEOS, multiple: true }, add),
      ),
      h("div", { role: "status" }, notices(draft.notes), removedClips(draft)),
      clips.value.length > 0 && labelling(),
      labelTable({ draft }),
      props.domains && sourceChoice({ draft, domains: props.domains }),
    );
  }

  return () => {
    const { base, domain, task } = draft;
    const consequence = base?.active
      ? `Version ${base.active} stays active until you activate the new one.`
      : "It is activated once fitted, unless its labels seem reverse-coded.";
    const label = domain ? "Fit a new version" : "Adapt the model";
    return h(
      "form",
      { onSubmit, ...takesDrops(add) },
      domain
        ? h("h3.form-title", CATCHES_FOCUS, "Add clips or correct labels")
        : h("h2.name", "New domain"),
      base && fields(),
      h(
        "div.form-foot",
        taskStatus(task, { cancellable: Boolean(base) }),
        h(
          "div.actions",
          base && h("button.primary", { ref: submit, "aria-disabled": task.running }, label),
          !base && task.problem && button("Try again", readBase),
          button("Discard", discard),
          base && h("small", consequence),
        ),
      ),
    );
  };
});
