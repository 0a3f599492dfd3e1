// The words that were heard, lit as they are spoken. It is one tab stop, and arrows move within it.

import { computed, ref, watch } from "../../vendor/vue.js";
import { button, component, h } from "../shared/dom.js";

const LINGER_SECONDS = 0.4; // A word stays lit through a short pause.
const UNSPACED = ["zh", "yue", "ja", "th", "lo", "my", "km", "bo"];
const BY_MACHINE = "A machine wrote this, and it mishears. These may not be the person’s words.";
const EXPIRED =
  "The service no longer holds this clip’s words and face boxes, or keeps none at all.";

/** @type {(props: {key: string, prediction: Prediction, playback: Playback}) => Child} */
export const transcript = component(["prediction", "playback"], (props) => {
  const words = computed(() => props.prediction.alignment?.words ?? []);
  const element = ref(/** @type {HTMLElement | null} */ (null));
  const tabStop = ref(0);
  const lit = computed(() => {
    const { time } = props.playback;
    const index = words.value.findLastIndex((word) => word.start <= time);
    return time <= words.value[index]?.end + LINGER_SECONDS ? index : -1;
  });
  const wordAt = (/** @type {number} */ index) => element.value?.querySelectorAll("button")[index];

  watch(lit, (index) => {
    const [text, word] = [element.value, wordAt(index)];
    if (!text || !word) return;
    const below = word.offsetTop - text.scrollTop;
    if (below < 0 || below + word.offsetHeight > text.clientHeight) text.scrollTop = word.offsetTop;
  });

  /** @param {KeyboardEvent} event */
  function onKeydown(event) {
    const [at, last] = [tabStop.value, words.value.length - 1];
    const right = element.value?.matches(":dir(rtl)") ? -1 : 1;
    const to = { ArrowLeft: at - right, ArrowRight: at + right, Home: 0, End: last }[event.key];
    if (to === undefined || event.altKey) return;
    event.preventDefault();
    wordAt(to)?.focus();
  }

  function text() {
    const { seek } = props.playback;
    const script = { dir: "auto", lang: props.prediction.language ?? "" };
    const space = UNSPACED.includes(script.lang) ? "" : " ";
    if (!seek) {
      const plain = words.value.map((word) => word.text).join(space);
      return h("p.transcript", { ...script, tabindex: 0 }, plain);
    }
    const buttons = words.value.flatMap((word, index) => [
      button(word.text, () => seek(word.start), "repeats", {
        tabindex: index === tabStop.value ? 0 : -1,
        "aria-current": index === lit.value || null,
        onFocus: () => (tabStop.value = index),
      }),
      space,
    ]);
    const toolbar = { ref: element, role: "toolbar", "aria-label": "Transcript", onKeydown };
    return h("div.transcript", { ...script, ...toolbar }, buttons);
  }

  return () => {
    const absence = props.prediction.alignment ? "No words were recognised." : EXPIRED;
    const hasWords = words.value.length > 0;
    return [
      h("h2", "What it heard"),
      h("p.aside", hasWords ? BY_MACHINE : absence),
      hasWords && text(),
    ];
  };
});
