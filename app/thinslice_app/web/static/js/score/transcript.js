// The words that were heard, lit as they are spoken. It is one tab stop, and arrows move within it.

import { h } from "../shared/dom.js";

const LINGER_SECONDS = 0.4; // a word stays lit through a short pause

function absence({ alignment }) {
  return alignment
    ? "No English words were recognised."
    : "This service keeps no transcripts or face boxes.";
}

export function transcript(prediction, player) {
  const words = prediction.alignment?.words ?? [];
  if (!words.length) return [h("h2", "What it heard"), h("p.aside", absence(prediction))];

  // Browsers round a seek down, which would light the word before.
  const seekTo = (word) => player.seek(word.start + 0.005);
  const buttons = words.map((word, index) =>
    h(
      "button",
      { type: "button", tabIndex: index ? -1 : 0, onclick: () => seekTo(word) },
      word.text,
    ),
  );
  const text = h(
    "div.transcript",
    { role: "toolbar", ariaLabel: "Transcript" },
    buttons.map((each) => [each, " "]),
  );

  text.addEventListener("focusin", ({ target }) => {
    for (const each of buttons) each.tabIndex = each === target ? 0 : -1;
  });
  text.onkeydown = (event) => {
    const at = buttons.indexOf(event.target);
    const to = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: words.length - 1 }[event.key];
    if (to === undefined || event.altKey) return;
    event.preventDefault();
    buttons[to]?.focus();
  };

  let lit = null;
  player.onTime((now) => {
    const index = words.findLastIndex((word) => word.start <= now);
    const current = now <= words[index]?.end + LINGER_SECONDS ? buttons[index] : null;
    if (current === lit) return;
    if (lit) lit.ariaCurrent = null;
    lit = current;
    if (!lit) return;
    lit.ariaCurrent = "true";
    const below = lit.offsetTop - text.scrollTop;
    if (below < 0 || below + lit.offsetHeight > text.clientHeight) text.scrollTop = lit.offsetTop;
  });

  return [
    h("div.titled", h("h2", "What it heard"), h("p.aside", "Choose a word to go to it.")),
    text,
  ];
}
