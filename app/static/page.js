// Small conveniences for any page.

document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-copy]");
  if (!button) return;
  document.querySelector(button.dataset.copy).select();
  // navigator.clipboard does not exist over plain HTTP, which is how a LAN is served.
  document.execCommand("copy");
  button.dataset.label ??= button.textContent;
  button.textContent = document.body.dataset.copied;
  setTimeout(() => (button.textContent = button.dataset.label), 1500);
});

// A browser refuses, without a word, a form with an invalid field that it cannot show.
// So these forms are checked here, and the server disregards an invalid hidden field.
for (const modal of document.querySelectorAll("form [data-mode]")) modal.closest("form").noValidate = true;

function shownFieldsAreValid(form) {
  const isHidden = (field) => field.closest("[data-mode]")?.getClientRects().length === 0;
  return [...form.elements].every((field) => isHidden(field) || field.reportValidity());
}

document.addEventListener("invalid", ({ target }) => target.closest("details")?.setAttribute("open", ""), true);

const DOUBLE_SUBMIT_MS = 1000;
let lastSent = null;

document.addEventListener("submit", (event) => {
  const { target: form, submitter, timeStamp } = event;
  if (event.defaultPrevented || !form.matches("[method=post]") || form.closest("#card")) return;
  const repeated = lastSent?.form === form && lastSent.submitter === submitter && timeStamp - lastSent.timeStamp < DOUBLE_SUBMIT_MS;
  if (repeated || (form.noValidate && !shownFieldsAreValid(form))) return event.preventDefault();
  lastSent = { form, submitter, timeStamp };
  if (form.matches("[data-slow]")) submitter?.setAttribute("aria-busy", "true");
});

// The second half of a double click can land on the next page, where "Retire" is "Bring back".
document.addEventListener("click", (event) => {
  const button = event.target.closest("form[method=post] button");
  if (event.detail > 1 && button && !button.closest("#card")) event.preventDefault();
});

window.addEventListener("pageshow", () => {
  lastSent = null;
  document.querySelector("[data-slow] [aria-busy]")?.removeAttribute("aria-busy");
});
