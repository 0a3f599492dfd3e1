// Shows the view that the address names. Both views stay alive, so switching loses no work.

import { domainsView } from "./domains/view.js";
import { scoreView } from "./score/view.js";
import { showHealth, showTerms } from "./shared/service.js";

const sections = {
  score: document.getElementById("score"),
  domains: document.getElementById("domains"),
};
const score = scoreView();
const domains = domainsView();
sections.score.append(score.element);
sections.domains.append(domains.element);

function route(event) {
  const [first, name] = location.hash.slice(2).split("/");
  const current = first === "domains" ? "domains" : "score";
  const moved = event && sections[current].hidden;
  for (const [id, section] of Object.entries(sections)) {
    section.hidden = id !== current;
    document.querySelector(`nav a[href="#/${id}"]`).ariaCurrent = section.hidden ? null : "page";
  }
  document.querySelectorAll("video").forEach((video) => video.pause());
  if (current === "domains") {
    score.leave();
    domains.open(name);
  }
  document.title = `${current === "domains" ? "Domains" : "Score"} · thinslice`;
  if (moved) sections[current].querySelector("h1").focus();
  if (event) scrollTo(0, 0);
}

addEventListener("hashchange", route);
// A file dropped beside its target would otherwise replace the page.
for (const type of ["dragover", "drop"]) {
  addEventListener(
    type,
    (event) => event.dataTransfer.types.includes("Files") && event.preventDefault(),
  );
}
route();
showHealth(document.getElementById("health"));
showTerms(document.getElementById("terms"));
