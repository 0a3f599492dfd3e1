// The modal question.

import { markRaw } from "../../vendor/vue.js";
import { store } from "../store/state.js";
import { button, h } from "./dom.js";

/**
 * @typedef {object} Question
 * @property {string} title
 * @property {Child} body
 * @property {string} action The label of the button that accepts.
 * @property {string} [decline]
 * @property {"primary" | "danger"} [kind]
 * @property {(accepted: boolean) => void} [resolve]
 */

/**
 * Resolves to whether it was accepted.
 * @param {Question} question
 * @returns {Promise<boolean>}
 */
export function ask(question) {
  if (store.question) return Promise.resolve(false);
  return new Promise((resolve) => {
    store.question = markRaw({ ...question, resolve });
  });
}

/**
 * Asks before something is lost for good.
 * @type {(title: string, body: Child, action: string) => Promise<boolean>}
 */
export const confirmLoss = (title, body, action) =>
  ask({ title, body, action, kind: "danger", decline: "Keep it" });

/** @param {Question} question */
export function dialog({ title, body, action, kind = "primary", decline = "Cancel", resolve }) {
  /** @type {(accepted: boolean) => void} */
  function answer(accepted) {
    document.querySelector("dialog")?.close(); // This gives the focus back.
    store.question = null;
    resolve?.(accepted);
  }
  return h(
    "dialog",
    {
      "aria-label": title,
      onVnodeMounted: (/** @type {{el: HTMLDialogElement}} */ { el }) => el.showModal(),
      onCancel: () => answer(false),
    },
    h("h2", title),
    h("div", body),
    h(
      "div.actions",
      button(decline, () => answer(false), undefined, { autofocus: true }),
      button(action, () => answer(true), kind),
    ),
  );
}
