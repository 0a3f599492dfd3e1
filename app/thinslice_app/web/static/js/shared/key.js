// The API key: asked for when the service wants one, and kept for this tab only.

import { ask } from "./dialog.js";
import { field, h } from "./dom.js";

const STORED = "thinslice.key";
const forget = document.getElementById("forget-key");
let asking = null;

export const currentKey = () => sessionStorage.getItem(STORED);

forget.hidden = !currentKey();
forget.onclick = () => {
  sessionStorage.removeItem(STORED);
  location.reload();
};

/** Resolves to whether there is another key to try. Requests that fail together share one prompt. */
export async function replaceKey(refused) {
  if (currentKey() && currentKey() !== refused) return true;
  asking ??= prompt(refused).finally(() => (asking = null));
  return asking;
}

async function prompt(refused) {
  sessionStorage.removeItem(STORED);
  const input = h("input", {
    type: "password",
    required: true,
    autocomplete: "off",
    pattern: "\\s*[ -~]*[!-~]\\s*",
    title: "A key has only plain letters, digits and punctuation.",
  });
  const given = await ask({
    title: "This service needs a key",
    body: [
      refused &&
        h("p.notice.bad", { role: "alert" }, "That key was refused. Check it and try again."),
      h("p", "Whoever runs the service has the keys, in THINSLICE_API_KEYS."),
      field("API key", input, "It is kept in this tab, until you close it."),
    ],
    action: "Continue",
    decline: "Not now",
  });
  forget.hidden = !given;
  if (given) {
    sessionStorage.setItem(STORED, input.value.trim());
    dispatchEvent(new Event("keygiven"));
  }
  return given;
}
