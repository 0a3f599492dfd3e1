// The list of a form's clips, and for the chosen one a player beside five sliders.

import { button, field, fill, h } from "../shared/dom.js";
import { loadVideo } from "../shared/files.js";
import { TRAITS } from "../shared/traits.js";
import { labelCount } from "./clips.js";

function slider(trait, clip, onEdit) {
  const input = h("input", { type: "range", ariaLabel: trait.name, max: 1, step: 0.01 });
  const shown = h("span.value");
  const clear = button("Clear", () => (set(null), input.focus()), "link");
  const ends = h("small", h("span", trait.low), h("span", trait.high));
  const element = h("div.slider", h("span", trait.name), clear, shown, input, ends);
  clear.ariaLabel = `Clear ${trait.name.toLowerCase()}`;

  function draw() {
    const value = clip.labels[trait.id];
    const unset = typeof value !== "number";
    input.value = value ?? 0.5;
    shown.textContent = input.ariaValueText = unset ? "no label" : value.toFixed(2);
    element.classList.toggle("unset", unset);
    clear.hidden = unset;
  }

  function set(value) {
    clip.labels[trait.id] = value;
    draw();
    onEdit();
  }

  // A click on the resting thumb changes nothing, and still means "the middle".
  input.oninput = input.onclick = () => set(input.valueAsNumber);
  draw();
  return element;
}

export function labeller(clips) {
  const list = h("ul.clip-list");
  const video = h("video", { controls: true, playsInline: true });
  const absent = h("p");
  const sliders = h("div.sliders");
  const bench = h("div.bench", h("div.screen", video, absent), sliders);
  const element = h("div.labeller", list, bench);
  const picks = new Map();
  let chosen = null;
  let withSliders = true;

  video.onerror = () => {
    video.hidden = true;
    absent.textContent = "This browser can’t play the file. The service may still read it.";
  };

  function mark(clip) {
    const tally = withSliders && h("small", `${labelCount(clip)}/${TRAITS.length}`);
    fill(picks.get(clip), h("bdi", clip.name), tally && [" ", tally]);
    picks.get(clip).ariaPressed = String(clip === chosen);
  }

  function choose(clip) {
    chosen = clip;
    clips.forEach(mark);
    loadVideo(video, clip?.file);
    element.hidden = !clip;
    if (!clip) return;
    video.hidden = !clip.file;
    absent.textContent = clip.file
      ? ""
      : "The service holds this clip. Add the file again to watch it.";
    const onEdit = () => ((clip.edited = true), mark(clip));
    const person = h("input", { type: "text", value: clip.subject, maxLength: 200 });
    person.oninput = () => ((clip.subject = person.value), onEdit());
    const next = clips[clips.indexOf(clip) + 1];
    const advance = () => (choose(next), sliders.querySelector("input").focus());
    sliders.onkeydown = (event) => {
      if (event.key !== "Enter" || !event.target.matches("input")) return;
      event.preventDefault(); // or it would send the form, with clips still to label
      if (next) advance();
    };
    fill(
      sliders,
      TRAITS.map((trait) => slider(trait, clip, onEdit)),
      h("div.person", field("Person (optional)", person), next && button("Next clip", advance)),
    );
  }

  function remove(clip) {
    const index = clips.indexOf(clip);
    if (clip.stored) delete clip.file;
    else clips.splice(index, 1);
    draw();
    picks.get(clips[index] ?? chosen)?.focus();
  }

  function entry(clip) {
    picks.set(
      clip,
      button("", () => choose(clip), "pick"),
    );
    const cross = button("×", () => remove(clip), "remove");
    cross.ariaLabel = `Remove ${clip.name}`;
    return h("li", picks.get(clip), clip.file && cross);
  }

  function draw({ sliding = withSliders, show = chosen } = {}) {
    withSliders = sliding;
    sliders.hidden = !sliding;
    picks.clear();
    fill(list, clips.map(entry));
    choose(clips.includes(show) ? show : clips[0]);
  }

  draw();
  return { element, draw };
}
