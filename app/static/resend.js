// Repeats a card's request until it arrives. The server stores a repeat only once.

const PATIENCE = 15000;
const PAUSES = [500, 1000, 2000, 4000];
const PROXY_FAILURES = [502, 503, 504];
const says = document.body.dataset;
const banner = document.getElementById("offline");

async function persist(address, request) {
  const saving = request.method !== "GET";
  const warnOnLeaving = (event) => event.preventDefault();
  try {
    for (let tries = 0; ; tries++) {
      try {
        const response = await fetch(address, { ...request, signal: AbortSignal.timeout(PATIENCE) });
        if (!PROXY_FAILURES.includes(response.status)) {
          await response.clone().text(); // The connection can also drop midway.
          return response;
        }
      } catch {}
      banner.textContent = saving ? says.unsent : says.offline;
      if (saving) addEventListener("beforeunload", warnOnLeaving);
      await new Promise((resume) => setTimeout(resume, PAUSES[tries] ?? PAUSES.at(-1)));
    }
  } finally {
    banner.textContent = "";
    removeEventListener("beforeunload", warnOnLeaving);
  }
}

document.addEventListener("htmx:before:request", ({ target, detail }) => {
  if (target.closest("#card")) detail.ctx.fetch = persist;
});
