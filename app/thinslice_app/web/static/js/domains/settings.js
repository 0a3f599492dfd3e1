// The parts of a domain's form beside its clips: its own traits, and the domains that it learns
// from.

import { find, path } from "../shared/api.js";
import { confirmLoss } from "../shared/dialog.js";
import { button, checkbox, component, field, h, textInput } from "../shared/dom.js";
import { newTask, taskStatus } from "../shared/tasks.js";
import { useReply } from "../store/replies.js";
import { dropStrayLabels, sourcesOf, traitsOf } from "./draft.js";
import { addTypedTraits } from "./saving.js";

/** @type {(props: {draft: Draft}) => Child} */
export const ownTraits = component(["draft"], ({ draft }) => {
  const task = newTask();
  const add = () => task.run(({ signal }) => addTypedTraits(draft, signal));

  /** @param {KeyboardEvent} event */
  function onKeydown(event) {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    add();
  }

  /** @param {string} id */
  async function remove(id) {
    const isUsed =
      [...draft.ratings.values()].some((own) => own.has(id)) ||
      draft.comparisons.some(({ trait }) => trait === id);
    const text = "What you entered for it is lost.";
    if (isUsed && !(await confirmLoss(`Remove ${id}?`, text, "Remove it"))) return;
    draft.traits = draft.traits.filter((each) => each !== id);
    dropStrayLabels(draft);
  }

  /**
   * A trait that the domain has already can't be removed.
   * @param {Trait} trait
   */
  function chip({ id }) {
    const cross = button("×", () => remove(id), "remove", {
      "aria-label": `Remove the trait ${id}`,
    });
    return h("li", { key: id }, h("bdi.chip", id), !draft.base?.traits.includes(id) && cross);
  }

  return () => {
    const attributes = { placeholder: "such as trustworthy", onKeydown };
    const input = textInput(draft.typedTrait, (text) => (draft.typedTrait = text), attributes);
    const chips = traitsOf(draft)
      .filter(({ own }) => own)
      .map(chip);
    return h(
      "div.own-traits",
      h("div.fields", field("Traits of your own (optional)", input), button("Add the trait", add)),
      h("small", "They are learned from your labels, and scored beside the Big Five."),
      taskStatus(task),
      chips.length > 0 && h("ul.clip-list", { "aria-label": "Your traits" }, chips),
    );
  };
});

/** @type {(props: {draft: Draft, domains: DomainSummary[]}) => Child} */
export const sourceChoice = component(["draft", "domains"], (props) => {
  const { draft } = props;
  // The list may be older than the draft's base, so the service is asked about one that it lacks.
  useReply(async (signal) => {
    const known = props.domains.map(({ name }) => name);
    for (const name of sourcesOf(draft).filter((each) => !known.includes(each))) {
      if (await find(path(["domains", name]), signal)) continue;
      draft.notes.push(`The domain ${name} was deleted, so this form no longer learns from it.`);
      draft.sources.set(name, false);
    }
  });
  return () => {
    const ticked = sourcesOf(draft);
    const boxes = props.domains
      .filter(
        ({ name, labelled }) => name !== draft.domain && (labelled > 0 || ticked.includes(name)),
      )
      .map(({ name }) =>
        checkbox(name, ticked.includes(name), (on) => draft.sources.set(name, on)),
      );
    return boxes.length > 0 && h("fieldset.sources", h("legend", "Also learn from"), boxes);
  };
});
