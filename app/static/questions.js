// Follow-ups, exclusive ticks, search and keys for a codebook's form. The form works without them.

const MOST_CHOICES_WITHOUT_SEARCH = 10;
const TYPED_IN = "textarea, input:not([type=radio], [type=checkbox])";
const hasKeyboard = matchMedia("(hover: hover)").matches;
const says = document.body.dataset;
const prepared = new WeakSet();

const inView = (form) => [...form.querySelectorAll(".question:not(.out-of-view)")];

function isAnswered(question) {
  const fields = [...question.querySelectorAll("[name]")];
  return fields.some((field) => field.value.trim() && (field.checked || field.matches(TYPED_IN)));
}

// Review fills in every question, and names those that are to be decided.
function isToDecide(question) {
  const asked = question.closest("form")?.querySelectorAll("[name=asked]") ?? [];
  return [...asked].some(({ value }) => question.id === `question${value}`);
}

// A parent stands before its follow-ups, so one pass settles a chain of them.
function showFollowUps(questions) {
  for (const question of questions.querySelectorAll("[data-parent]")) {
    const chosen = `.question:not(.out-of-view) [name="${question.dataset.parent}"]:checked`;
    const shownBy = question.dataset.shownBy.split(" ");
    const shown = [...questions.querySelectorAll(chosen)].some(({ value }) => shownBy.includes(value));
    question.classList.toggle("out-of-view", !shown);
  }
}

function followChange({ target }) {
  const question = target.closest(".question");
  if (!question || !target.name) return;
  if (target.type === "checkbox" && target.checked) {
    const clashing = "exclusive" in target.dataset ? ":checked" : "[data-exclusive]:checked";
    for (const other of question.querySelectorAll(clashing)) other.checked = other === target;
  }
  question.classList.remove("at-fault");
  showFollowUps(question.parentElement);
}

function makeCurrent(question) {
  for (const other of question.parentElement.children) other.classList.toggle("current", other === question);
}

function goTo(question, scroll = true) {
  // A phone's keyboard would cover the task, so it opens only for someone who is typing already.
  const typing = hasKeyboard || document.activeElement.matches(TYPED_IN);
  const field = typing && question.querySelector(`:scope > :is(${TYPED_IN})[name]`);
  (field || question).focus({ preventScroll: true });
  makeCurrent(question);
  if (scroll) question.scrollIntoView({ block: "nearest" });
}

function nextOpen(form, question) {
  const shown = inView(form);
  return shown.slice(shown.indexOf(question) + 1).find((later) => isToDecide(later) || !isAnswered(later));
}

function moveOn(form, question) {
  const next = nextOpen(form, question);
  if (next) goTo(next);
  else form.querySelector("[data-send]")?.focus();
}

function choose(form, question, label) {
  label.querySelector("input").click();
  if (question.matches(".multi")) question.focus({ preventScroll: true });
  else moveOn(form, question);
}

function offerSearch(question) {
  const labels = [...question.querySelectorAll(".options label")];
  if (labels.filter((label) => !label.matches(".blank")).length <= MOST_CHOICES_WITHOUT_SEARCH) return;
  const search = Object.assign(document.createElement("input"), { type: "search" });
  search.placeholder = search.ariaLabel = hasKeyboard ? says.findByKey : says.find;
  const textOf = (label) => label.querySelector("span").textContent.toLowerCase();
  const filter = () => {
    for (const label of labels) label.hidden = !textOf(label).includes(search.value.trim().toLowerCase());
  };
  search.addEventListener("input", filter);
  search.addEventListener("keydown", (event) => {
    const typed = search.value.trim().toLowerCase();
    if (event.key !== "Enter" || !typed) return;
    event.preventDefault();
    const found = labels.find((label) => textOf(label) === typed) ?? labels.find((label) => !label.hidden);
    if (!found) return;
    search.value = "";
    filter();
    choose(search.form, question, found);
  });
  question.querySelector(".options").before(search);
}

function pressEnter(event, form, question) {
  const { target } = event;
  const send = form.querySelector("[data-send]");
  const atOnce = event.ctrlKey || event.metaKey;
  const ownsEnter = target.matches("a, button, summary") || (target.matches("textarea") && target.value);
  if (ownsEnter && !atOnce) return false;
  const next = !atOnce && nextOpen(form, question);
  if (next) goTo(next);
  else if (send) send.click();
  return Boolean(next || send);
}

function step(form, question, by) {
  const shown = inView(form);
  const onSend = document.activeElement.matches("[data-send]");
  const next = onSend ? by < 0 && shown.at(-1) : shown[shown.indexOf(question) + by];
  if (next) goTo(next);
  else if (by > 0) form.querySelector("[data-send]")?.focus();
  return true;
}

function scrollContent(form, by) {
  const reading = form.querySelector(".reading");
  if (!reading || reading.scrollHeight <= reading.clientHeight) return false;
  reading.scrollBy(0, by * 0.85 * reading.clientHeight);
  return true;
}

// Returns whether the key was one of the form's.
function act(event, form, question) {
  const { target } = event;
  const key = /^Digit\d$/.test(event.code) && event.key !== "/" ? event.code.at(-1) : event.key.toLowerCase();
  if (key === "enter") return event.repeat || pressEnter(event, form, question);
  if (event.ctrlKey || event.metaKey || event.altKey) return false;
  if (key === "pagedown" || key === "pageup") return scrollContent(form, key === "pagedown" ? 1 : -1);
  if (key === "arrowdown" || key === "arrowup") {
    const ownsArrows = target.matches("[type=radio], .reading, .reading *") || (target.matches("textarea") && target.value);
    return !ownsArrows && !question.querySelector(".choices") && step(form, question, key === "arrowdown" ? 1 : -1);
  }
  if (target.matches(TYPED_IN) || event.repeat) return false;
  if (key === "d") {
    const own = question.querySelector(".definitions");
    const shown = own ? [own] : [...form.querySelectorAll(".definitions")];
    for (const definitions of shown) definitions.open = !definitions.open;
    return shown.length > 0;
  }
  if (key === "/") {
    const search = question.querySelector(".options")?.previousElementSibling;
    if (search?.type === "search") search.focus();
    return search?.type === "search";
  }
  const label = question.querySelector(`[data-digit="${CSS.escape(key)}"]`);
  if (label) choose(form, question, label);
  return Boolean(label);
}

function pressKey(event) {
  const inForm = event.target.closest(".questions, .coded-card, .sending");
  // Elsewhere, keys count only on a card, and not while something else has a use for them.
  if (!inForm && !event.target.matches("body, #card")) return;
  if (event.target.matches("[type=search]") && event.target.value) return;
  const form = inForm ? inForm.closest("form") : document.querySelector("#card .questions")?.closest("form");
  const question = form && (form.querySelector(".question.current:not(.out-of-view)") ?? inView(form)[0]);
  if (!question || event.isComposing || !act(event, form, question)) return;
  event.preventDefault();
  event.stopPropagation();
}

// A flag brings the card back, which must not empty its form.
function sendResponsesAlong({ target, formData }) {
  const form = target.closest(".flag") && document.querySelector("#answer:has(.questions)");
  for (const [name, value] of form ? new FormData(form) : []) {
    if (/^q\d+$/.test(name)) formData.append(name, value);
  }
}

function prepare() {
  for (const questions of document.querySelectorAll(".questions")) {
    if (prepared.has(questions)) continue;
    prepared.add(questions);
    showFollowUps(questions);
    for (const question of questions.children) offerSearch(question);
    const shown = inView(questions);
    const atFault = shown.find((question) => question.matches(".at-fault"));
    const first = atFault ?? shown.find(isToDecide) ?? shown.find((question) => !isAnswered(question)) ?? shown[0];
    if (first && questions.closest("#card")) goTo(first, Boolean(atFault));
  }
}

document.addEventListener("change", followChange);
document.addEventListener("keydown", pressKey, true);
document.addEventListener("formdata", sendResponsesAlong);
document.addEventListener("focusin", ({ target }) => target.closest(".question") && makeCurrent(target.closest(".question")));
new MutationObserver(prepare).observe(document.body, { childList: true, subtree: true });
prepare();
