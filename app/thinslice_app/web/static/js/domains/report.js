// A version's report: the error before and after, and the similarity to each source.

import { h, table } from "../shared/dom.js";
import { count, percent, signed } from "../shared/format.js";
import { signedBar, TRAITS } from "../shared/traits.js";

const FIRST_SOURCES = 7;

function errorChart(errors) {
  const scale = Math.max(
    0.1,
    ...Object.values(errors).flatMap(({ before, after }) => [before, after]),
  );
  const bar = (kind, size) =>
    h(
      `span.error-bar.${kind}`,
      h("i", { "--size": size / scale }),
      h("span.unseen", `${kind} `),
      size.toFixed(3),
    );
  const rows = TRAITS.map(({ id, name }) => {
    const { before = null, after } = errors[id] ?? {};
    return [
      name,
      before === null ? h("span.quiet", "No labels") : [bar("before", before), bar("after", after)],
    ];
  });
  const legend = [h("span.key.before", "Before"), " ", h("span.key.after", "After")];
  return h(
    "div",
    h("h4", "Error before and after"),
    h("p.aside", "Mean distance from your labels, on people left out of the fit."),
    table("errors", ["Trait", legend], rows),
  );
}

function similarityChart(sources) {
  const rows = sources.map(({ source, kind, cosine, weight }) => [
    [source, kind === "domain" && [" ", h("span.tag", "yours")]],
    h("span.measure", h("span", signed(cosine, 2)), signedBar(cosine)),
    percent(weight),
  ]);
  const chart = (some) => table("similarity", ["Source", "Cosine", "Weight"], some);
  const rest = rows.slice(FIRST_SOURCES);
  return h(
    "div",
    h("h4", "Similarity to each source"),
    h("p.aside", "How far each source pulls the model the way your labels do."),
    chart(rows.slice(0, FIRST_SOURCES)),
    rest.length > 0 && h("details", h("summary", count(rest.length, "more source")), chart(rest)),
  );
}

function shiftTests({ t_test: t, ks_test: ks, dimensions }) {
  const text = `Of ${dimensions} dimensions, ${t} differ from the training clips by the t test`;
  return h("p.aside", `${text}, and ${ks} by the Kolmogorov–Smirnov test.`);
}

export function report({ version, active, report }) {
  const { used, labelled, people, set_aside: setAside } = report.clips;
  const facts = [
    count(used.length, "clip"),
    `${labelled} labelled`,
    count(people, "person", "people"),
    report.adapted ? `${report.method} method` : "base model kept",
  ];
  return h(
    "section.part.report",
    h(
      "div.titled",
      h(
        "h3",
        { tabIndex: -1 },
        `Report on version ${version}`,
        !active && [" ", h("span.tag", "not active")],
      ),
      h("p.aside", facts.join(", ")),
    ),
    h("p.lead", report.summary),
    report.notes.map((note) => h("p.notice", note)),
    setAside.map(({ name, reason }) => h("p.notice", h("bdi", name), " was set aside. ", reason)),
    report.shift && shiftTests(report.shift),
    h(
      "div.charts",
      report.errors && errorChart(report.errors),
      report.similarity.length > 0 && similarityChart(report.similarity),
    ),
  );
}
