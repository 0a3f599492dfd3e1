// Describing elements and components for Vue to draw. A string is always text, never markup.

import { isVNode, h as vnode } from "../../vendor/vue.js";

/** @typedef {Record<string, unknown>} Attributes */

/**
 * `h("p.note", {hidden: true}, "text")`. The attributes are optional. Children may be nested
 * arrays, and false and null draw nothing.
 * @param {string} selector
 * @param {...(Child | Attributes)} rest
 */
export function h(selector, ...rest) {
  const [name, ...classes] = selector.split(".");
  const hasAttributes = rest[0]?.constructor === Object && !isVNode(rest[0]);
  const attributes = /** @type {Attributes} */ (hasAttributes ? rest.shift() : {});
  const all = { ...attributes, class: [classes, attributes.class] };
  return vnode(name, all, /** @type {Child[]} */ (rest));
}

/**
 * A part of the page with a life of its own. `setup` runs once, and gives the function that draws
 * it. That runs again whenever any state that it has read changes. A new `key` starts it afresh.
 * @template {object} Props
 * @param {(keyof Props & string)[]} names
 * @param {(props: Props) => () => Child} setup
 * @returns {(props: Props & {key?: string | number}) => Child}
 */
export function component(names, setup) {
  /** @type {any} */
  const definition = { props: names, setup };
  return (props) => vnode(definition, props);
}

/**
 * @param {Child} label
 * @param {() => unknown} onClick
 * @param {string} [kind]
 * @param {Attributes} [more]
 */
export function button(label, onClick, kind, more) {
  const attributes = { type: "button", onClick: () => onClick(), ...more };
  return h(kind ? `button.${kind}` : "button", attributes, label);
}

/** @param {string} label @param {Child} input @param {Child} [hint] */
export function field(label, input, hint) {
  return h("div.field", h("label", h("span", label), input), hint && h("small", hint));
}

/** @param {string} value @param {(value: string) => unknown} onValue @param {Attributes} [more] */
export function textInput(value, onValue, more) {
  const onInput = (/** @type {InputChange} */ { target }) => onValue(target.value);
  const plain = { autocomplete: "off", autocapitalize: "none", spellcheck: false };
  return h("input", { type: "text", maxlength: 200, value, onInput, ...plain, ...more });
}

/**
 * @type {(label: Child, checked: boolean, onValue: (on: boolean) => unknown, more?: Attributes) =>
 *   Child}
 */
export function checkbox(label, checked, onValue, more) {
  const onChange = (/** @type {InputChange} */ { target }) => onValue(target.checked);
  return h("label.check", h("input", { type: "checkbox", checked, onChange, ...more }), label);
}

/**
 * @param {string[][]} options Each has its value, and then its text if that differs.
 * @param {string} value
 * @param {(value: string) => unknown} onValue
 * @param {Attributes} [more]
 */
export function select(options, value, onValue, more) {
  const onChange = (/** @type {InputChange} */ { target }) => onValue(target.value);
  const items = options.map(([each, text = each]) => h("option", { value: each }, text));
  return h("select", { value, onChange, ...more }, items);
}

/** @param {string} text @param {string} [kind] */
export const tag = (text, kind) => [" ", h("span.tag", { class: kind }, text)];

/** @param {Child[]} texts */
export const notices = (texts) => texts.map((text) => text && h("p.notice", text));

/**
 * A table whose rows each start with a heading. On a narrow screen a `stacked` one becomes blocks,
 * in which each cell shows its column's heading, if that is plain text.
 * @param {string} kind
 * @param {Child[]} headings
 * @param {Child[][]} rows
 */
export function table(kind, headings, rows) {
  const names = headings.map((each) => [each].flat().find((part) => typeof part === "string"));
  const columns = headings.map((heading) => h("th", { scope: "col" }, heading));
  const body = rows.map(([first, ...rest]) => {
    const cells = rest.map((cell, index) => h("td", { "data-column": names[index + 1] }, cell));
    return h("tr", h("th", { scope: "row" }, first), cells);
  });
  return h("div.scrolls", h(`table.${kind}`, h("thead", h("tr", columns)), h("tbody", body)));
}

/** Attributes that scroll an element into view when it appears. */
export const REVEALED = {
  onVnodeMounted: (/** @type {{el: Element}} */ { el }) => el.scrollIntoView({ block: "nearest" }),
};

/** Attributes for a heading that takes the focus, if the control that led to it is gone. */
export const CATCHES_FOCUS = {
  tabindex: -1,
  onVnodeMounted(/** @type {{el: HTMLElement}} */ { el }) {
    if (document.activeElement === document.body) el.focus({ preventScroll: true });
  },
};

/**
 * Whether a key press is for the browser, or is a key held down.
 * @param {KeyboardEvent} event
 */
export const isNoCommand = (event) =>
  event.repeat || event.ctrlKey || event.metaKey || event.altKey || event.isComposing;
