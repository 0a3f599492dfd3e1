// What surrounds every view: the masthead, the form for a key, and the footer.

import { onUnmounted, ref } from "../vendor/vue.js";
import { get } from "./shared/api.js";
import { button, component, field, h, textInput } from "./shared/dom.js";
import { address } from "./store/address.js";
import { useReply } from "./store/replies.js";
import { forgetKey, store } from "./store/state.js";

const health = component([], () => {
  const asked = ref(0);
  const timer = setInterval(() => asked.value++, 20_000);
  onUnmounted(() => clearInterval(timer));
  /** @type {Reply<Api["Readiness"]>} */
  const ready = useReply((signal) => {
    void asked.value; // Reading it makes the timer start a new request.
    return get("health/ready", signal);
  });
  return () => {
    const { data, problem } = ready;
    const well = data && `Ready on ${data.device === "cpu" ? "the CPU" : "a GPU"}`;
    const cause = problem?.code === "not_ready" ? problem.detail : problem?.message;
    return h("p.health", { role: "status", class: { ready: !problem } }, cause ?? well);
  };
});

/** @param {{id: string, name: string}[]} sections */
export function masthead(sections) {
  const links = sections.map(({ id, name }) => {
    const isOpen = id === store.route[0];
    const href = (!isOpen && store.lastAddress.get(id)) || address(id);
    return h("a", { href, "aria-current": isOpen ? "page" : null }, name);
  });
  const icon = h("img", { src: "static/icon.svg", alt: "" });
  return h(
    "header.masthead",
    h("a.wordmark", { href: "#/score" }, icon, "thinslice"),
    h("nav", { "aria-label": "Sections" }, links, h("a", { href: "docs" }, "API")),
    health({}),
  );
}

/** Requests that the service has refused wait until a key is entered here. */
export const keyForm = component([], () => {
  const typed = ref("");
  /** @param {Event} event */
  function onSubmit(event) {
    event.preventDefault();
    Object.assign(store, { key: typed.value.trim(), needsKey: false });
  }
  const attributes = {
    type: "password",
    required: true,
    maxlength: null,
    pattern: "\\s*[ -~]*[!-~]\\s*",
    title: "A key has only plain letters, digits and punctuation.",
    onVnodeMounted: (/** @type {{el: HTMLElement}} */ { el }) => el.focus(),
  };
  return () =>
    h(
      "form.key-form",
      { onSubmit },
      h("h2", "This service needs a key"),
      store.key && h("p.notice.bad", { role: "alert" }, "That key was refused. Check it."),
      h("p.quiet", "Whoever runs the service has the keys, in THINSLICE_API_KEYS."),
      field(
        "API key",
        textInput(typed.value, (text) => (typed.value = text), attributes),
        "It is kept in this tab, until you close it.",
      ),
      h("button.primary", "Continue"),
    );
});

export const footer = component([], () => {
  /** @type {Reply<Api["ModelCard"] | null>} */
  const card = useReply((signal) => store.scopes && get("v1/model", signal));
  return () =>
    h(
      "footer",
      h("p", [card.data?.terms, card.data?.credit].filter(Boolean).join(" ")),
      store.key && button("Forget my key", forgetKey, "link"),
    );
});
