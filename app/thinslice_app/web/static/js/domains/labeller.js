// The list of a draft's clips, and for the chosen one a player beside a slider for each trait.

import { computed, ref } from "../../vendor/vue.js";
import { confirmLoss } from "../shared/dialog.js";
import { button, component, field, h, isNoCommand, tag, textInput } from "../shared/dom.js";
import { chooser, VIDEOS } from "../shared/files.js";
import { labelOf, removeClip, setLabel, subjectOf, traitsOf } from "./draft.js";
import { useFocusRequest } from "./focus.js";
import { screen, toggle } from "./screen.js";

const KEYS = [
  ...["On a slider, ", h("kbd", "1"), " to ", h("kbd", "9"), " give 0.1 to 0.9 and move on, "],
  ...[h("kbd", "Backspace"), " clears, ", h("kbd", "Space"), " plays or pauses, and "],
  ...[h("kbd", "Enter"), " opens the next clip. A slider that you leave alone is no label."],
];

/** @type {(draft: Draft, clip: DraftClip, trait: Trait, focus: (step: number) => void) => Child} */
function slider(draft, clip, trait, focus) {
  const value = labelOf(draft, clip, trait.id);
  const text = value?.toFixed(2) ?? "no label";
  const set = (/** @type {number | null} */ next) => setLabel(draft, clip, trait.id, next);
  const onInput = (/** @type {InputChange} */ { target }) => set(target.valueAsNumber);

  /** @param {KeyboardEvent} event */
  function onKeydown(event) {
    if (isNoCommand(event)) return;
    if (event.key === "Backspace" || event.key === "Delete") set(null);
    if (!/^[1-9]$/.test(event.key)) return;
    set(Number(event.key) / 10);
    focus(1);
  }

  function clear() {
    set(null);
    focus(0);
  }

  return h(
    "div.slider",
    { key: trait.id, class: { unset: value === null } },
    h("bdi", trait.name),
    value !== null && button("Clear", clear, "link", { "aria-label": `Clear ${trait.id}` }),
    h("span.value", text),
    h("input", {
      ...{ type: "range", min: 0, max: 1, step: 0.01, value: value ?? 0.5 },
      ...{ "aria-label": trait.name, "aria-valuetext": text, onInput, onKeydown },
      // A click on the resting thumb changes nothing, and still means "the middle".
      onClick: value === null ? onInput : null,
    }),
    h("small", h("span", trait.low), h("span", trait.high)),
  );
}

/** @type {(props: {draft: Draft, clips: DraftClip[], onEnd: () => void}) => Child} */
export const labeller = component(["draft", "clips", "onEnd"], (props) => {
  const { draft } = props;
  const element = ref(/** @type {HTMLElement | null} */ (null));
  const autoplay = ref(draft.wantsFocus);
  const chosen = computed(
    () => props.clips.find(({ name }) => name === draft.chosen) ?? props.clips[0],
  );
  /** @param {string} selector @returns {HTMLElement[]} */
  const parts = (selector) =>
    [...(element.value?.querySelectorAll(selector) ?? [])].filter(
      (each) => each instanceof HTMLElement,
    );

  /** @param {DraftClip} clip */
  function start(clip) {
    autoplay.value = true;
    Object.assign(draft, { chosen: clip.name, wantsFocus: true });
  }

  function takeFocus() {
    for (const part of parts(".pick[aria-pressed=true], .editor"))
      part.scrollIntoView({ block: "nearest" });
    parts(".slider input")[0]?.focus({ preventScroll: true });
  }

  function advance() {
    const next = props.clips[props.clips.indexOf(chosen.value) + 1];
    if (next) start(next);
    else props.onEnd();
  }

  /** @param {KeyboardEvent & {target: HTMLInputElement}} event */
  function onKeydown(event) {
    const { key, target } = event;
    const isCommand = key === "Enter" || (key === " " && target.type === "range");
    if (!isCommand || !target.matches("input") || event.isComposing) return;
    event.preventDefault(); // Enter would send the form, with clips still to label.
    if (isNoCommand(event)) return;
    if (key === "Enter") advance();
    else toggle(element.value?.querySelector("video"));
  }

  /** @param {DraftClip} clip */
  async function remove(clip) {
    const { name } = clip;
    const isLabelled =
      draft.ratings.has(name) ||
      draft.comparisons.some((each) => [each.left, each.right].includes(name));
    const text = "What you entered for it is lost.";
    if (isLabelled && !(await confirmLoss(`Remove ${name}?`, text, "Remove it"))) return;
    const index = props.clips.findIndex((each) => each.name === name);
    parts(".pick")[index + 1 < props.clips.length ? index + 1 : index - 1]?.focus();
    removeClip(draft, name);
  }

  /** @param {DraftClip} clip @param {Trait[]} traits */
  function entry(clip, traits) {
    const { name, file, stored } = clip;
    const labels = traits.filter(({ id }) => labelOf(draft, clip, id) !== null).length;
    const text = [
      h("bdi", name),
      h("small", ` ${labels}/${traits.length}`),
      !labels && draft.base?.suggested.includes(name) && tag("suggested"),
      !file && stored?.set_aside && tag("set aside", "bad"),
    ];
    // Only the chosen clip is a tab stop, since a domain may have a thousand.
    const tabindex = clip === chosen.value ? 0 : -1;
    return h(
      "li",
      { key: name },
      button(text, () => start(clip), "pick", { "aria-pressed": clip === chosen.value, tabindex }),
      button("×", () => remove(clip), "remove", { "aria-label": `Remove ${name}`, tabindex }),
    );
  }

  /** @param {KeyboardEvent} event */
  function moveInList(event) {
    const step = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[event.key];
    const index = step ? props.clips.indexOf(chosen.value) + step : -1;
    if (!props.clips[index] || event.altKey) return;
    event.preventDefault();
    draft.chosen = props.clips[index].name;
    parts(".pick")[index].focus();
  }

  /** @param {DraftClip} clip @param {Trait[]} traits */
  function editor(clip, traits) {
    const { name, file, stored, given } = clip;
    const sliders = traits.map((trait, index) =>
      slider(draft, clip, trait, (step) => parts(".slider input")[index + step]?.focus()),
    );
    const pooled = `These are the means of ${given?.raters} raters. Your label replaces theirs for that trait.`;
    const person = textInput(subjectOf(draft, clip), (text) => draft.subjects.set(name, text));
    const replace = chooser("Choose a file in its place", { accept: VIDEOS }, ([whole]) =>
      draft.files.set(name, whole),
    );
    return h(
      "div.editor",
      h(
        "div",
        screen({ draft, clip, attributes: { loop: true, autoplay: autoplay.value } }),
        stored?.set_aside && !file && h("p.again", replace),
        h("p.aside", KEYS),
      ),
      h(
        "div.sliders",
        { onKeydown },
        sliders,
        given && given.raters > 1 && h("p.aside", pooled),
        h(
          "div.person",
          field("Person (optional)", person),
          clip !== props.clips.at(-1) && button("Next clip", advance, "repeats"),
        ),
        h("small", "Give one person’s clips the same id, so that erasing them finds every clip."),
      ),
    );
  }

  useFocusRequest(draft, takeFocus);
  return () => {
    const traits = traitsOf(draft);
    const entries = props.clips.map((clip) => entry(clip, traits));
    return h(
      "div.labeller",
      { ref: element },
      h("ul.clip-list", { "aria-label": "Clips", onKeydown: moveInList }, entries),
      editor(chosen.value, traits),
    );
  };
});
