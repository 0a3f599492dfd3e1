// The form that makes a domain, or adds clips and corrected labels to one.

import { activity } from "../shared/activity.js";
import { Problem, request } from "../shared/api.js";
import { button, field, fill, h } from "../shared/dom.js";
import { chooser, TABLES, takeDrops, VIDEOS } from "../shared/files.js";
import { checkUpload } from "../shared/service.js";
import { addFile, labelCount, labelTable, storedClips } from "./clips.js";
import { labeller } from "./labeller.js";

const WAYS = {
  sliders: [
    "With sliders",
    "Rate how each person comes across. A slider you leave alone is no label. " +
      "Give clips of one person the same name under Person.",
  ],
  table: [
    "From a table",
    "CSV, TSV, XLSX or JSON, with a column that names the video, a column for each trait, " +
      "and optionally a subject.",
  ],
  none: [
    "No labels",
    "The model leans toward the training clips that are most like yours. That takes many more clips.",
  ],
};

const isTable = (file) => TABLES.split(",").some((end) => file.name.toLowerCase().endsWith(end));

function nameInput() {
  return h("input", {
    type: "text",
    required: true,
    maxLength: 64,
    pattern: "\\s*[A-Za-z0-9][A-Za-z0-9._\\-]*\\s*",
    title: "Letters, digits, dots, dashes and underscores, starting with a letter or digit.",
    autocapitalize: "none",
    spellcheck: false,
  });
}

/** `domain` is null for a new one. `onDone` gets the service's reply, or nothing if discarded. */
export function clipsForm(domain, onDone) {
  const clips = storedClips(domain);
  const bench = labeller(clips);
  const task = activity();
  const name = nameInput();
  const scale = h("input", { type: "text", placeholder: "0-1" });
  const tableName = h("bdi.quiet", "No table yet");
  const tablePart = h(
    "div.table-part",
    h(
      "div.actions",
      chooser("Choose a table", { accept: TABLES }, ([file]) => setTable(file)),
      tableName,
    ),
    field("Its scale", scale, "Such as 1-5."),
  );
  const hint = h("p.aside");
  const sources = h("fieldset.sources", { hidden: true });
  const submit = h("button.primary", domain ? "Fit a new version" : "Adapt the model");
  const radios = Object.entries(WAYS).map(([value, [label]]) =>
    h(
      "label",
      h("input", { type: "radio", name: "way", value, onchange: () => setWay(value) }),
      label,
    ),
  );
  const element = h(
    "form.clips-form",
    { onsubmit },
    h("h2", domain ? "Add clips or correct labels" : "New domain"),
    !domain && field("Name", name, "Letters, digits, dots, dashes and underscores."),
    h(
      "div.dropzone",
      h("p.lead", "Drop clips here"),
      h(
        "p.aside",
        domain
          ? "They join the clips below."
          : "At least three. Ten different people is a good start.",
      ),
      chooser("Choose clips", { accept: VIDEOS, multiple: true }, add),
    ),
    h("fieldset", h("legend", "Labels"), h("div.segments", radios), hint),
    tablePart,
    bench.element,
    sources,
    h("div.actions", submit, domain && button("Discard", () => onDone())),
    task.element,
  );
  let way, table;
  let taken = [];

  function setWay(value) {
    way = element.elements.way.value = value;
    hint.textContent = WAYS[way][1];
    tablePart.hidden = way !== "table";
    sources.disabled = way === "none";
    bench.draw({ sliding: way === "sliders" });
  }

  function setTable(file) {
    table = file;
    tableName.textContent = file.name;
    setWay("table");
  }

  function add(files) {
    const before = clips.length;
    for (const file of files) (isTable(file) ? setTable : (video) => addFile(clips, video))(file);
    bench.draw({ show: clips[before] });
  }

  function labels() {
    if (way === "table" && !table) throw new Problem({ detail: "Choose a label table first." });
    if (way === "sliders" && !clips.some(labelCount)) {
      throw new Problem({
        detail: "No clip has a label yet. Move the sliders, or choose No labels.",
      });
    }
    return { sliders: labelTable(clips), table }[way];
  }

  async function send({ report, signal }) {
    const added = clips.filter((clip) => clip.file);
    if (domain && !hasWork()) throw new Problem({ detail: "Add a clip or change a label first." });
    if (taken.includes(name.value.trim())) {
      throw new Problem({ detail: "A domain has that name already. Choose another." });
    }
    const limits = await checkUpload(
      added.map((clip) => clip.file),
      way === "table" && table,
    );
    const { min_domain_clips: fewest, max_domain_clips: most } = limits;
    if (clips.length < fewest || clips.length > most) {
      const detail = `A domain takes from ${fewest} to ${most} clips, and this one has ${clips.length}.`;
      throw new Problem({ detail });
    }
    const labelFile = labels();
    const body = new FormData();
    if (!domain) body.append("name", name.value.trim());
    if (way === "table") body.append("scale", scale.value.trim());
    if (labelFile) body.append("labels", labelFile);
    for (const box of sources.querySelectorAll(":checked:enabled"))
      body.append("sources", box.value);
    for (const clip of added) body.append("videos", clip.file, clip.name);
    const path = domain ? `v1/domains/${domain.name}/clips` : "v1/domains";
    return request("POST", path, { body, signal, onUpload: (share) => report("Uploading", share) });
  }

  async function onsubmit(event) {
    event.preventDefault();
    submit.disabled = true;
    const reply = await task.run(send);
    submit.disabled = false;
    if (reply) onDone(reply);
    else submit.focus({ preventScroll: true });
  }

  function knowDomains(all) {
    taken = all.map((each) => each.name);
    const domains = all.filter((each) => each.videos.some((video) => video.labels));
    const ticked = [...sources.querySelectorAll(":checked")].map((box) => box.value);
    const boxes = domains.map(({ name: value }) =>
      h("label", h("input", { type: "checkbox", value, checked: ticked.includes(value) }), value),
    );
    fill(sources, h("legend", "Also learn from"), boxes);
    sources.hidden = !domains.length;
  }

  const hasWork = () => Boolean(table) || clips.some((clip) => clip.file || clip.edited);

  takeDrops(element, add);
  setWay(domain && !clips.some(labelCount) ? "none" : "sliders");
  return { element, knowDomains, hasWork };
}
