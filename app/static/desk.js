// Keys, zoom and choice search for the card on which a task is answered.

const MOST_CHOICES_WITH_KEYS = 10;
const TIME_TO_READ_THE_CODE = 4000;
const desk = document.getElementById("desk");

function pressKey(event) {
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("input, textarea, select")) {
    if (event.key === "Escape") leaveInput(event.target);
    return;
  }
  // By position too, since the top row gives no digits on some keyboard layouts.
  const key = /^Digit\d$/.test(event.code) ? event.code.at(-1) : event.key.toLowerCase();
  const zoomed = document.querySelector("dialog.zoom");
  if (zoomed && key === "z") return zoomed.close();
  if ([" ", "enter"].includes(key) && event.target.matches("a, button, summary, audio")) return;
  const target = document.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (target) {
    event.preventDefault();
    zoomed?.close();
    target.click();
    target.closest("details")?.querySelector("input:not([type=hidden])")?.focus();
  } else if (steerAudio(key)) {
    event.preventDefault();
  }
}

function leaveInput(input) {
  input.closest("details")?.removeAttribute("open");
  desk.focus({ preventScroll: true });
}

function steerAudio(key) {
  const audio = desk.querySelector("audio");
  if (!audio || document.activeElement === audio) return false;
  if (key === " ") audio.paused ? audio.play() : audio.pause();
  else if (key === "arrowleft") audio.currentTime -= 2;
  else if (key === "arrowright") audio.currentTime += 2;
  else return false;
  return true;
}

function zoom(event) {
  const link = event.target.closest("[data-zoom]");
  if (!link) return;
  event.preventDefault();
  const dialog = Object.assign(document.createElement("dialog"), { className: "zoom", tabIndex: 0 });
  dialog.ariaLabel = "The image, enlarged";
  dialog.append(link.querySelector("img").cloneNode());
  dialog.addEventListener("close", () => dialog.remove());
  dialog.addEventListener("click", ({ clientX, clientY }) => {
    if (!dialog.classList.toggle("closer")) return dialog.close();
    dialog.scrollTo(
      (clientX / innerWidth) * dialog.scrollWidth - innerWidth / 2,
      (clientY / innerHeight) * dialog.scrollHeight - innerHeight / 2,
    );
  });
  document.body.append(dialog);
  dialog.showModal();
}

function offerChoiceSearch() {
  const buttons = [...desk.querySelectorAll(".choices button")];
  if (buttons.length <= MOST_CHOICES_WITH_KEYS || desk.querySelector("[type=search]")) return;
  const search = Object.assign(document.createElement("input"), { type: "search" });
  search.placeholder = search.ariaLabel = "Press / to find a choice, then Enter";
  search.dataset.key = "/";
  search.addEventListener("click", () => search.focus());
  search.addEventListener("input", () => {
    const typed = search.value.trim().toLowerCase();
    for (const button of buttons) button.hidden = !button.textContent.toLowerCase().includes(typed);
  });
  search.addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    const typed = search.value.trim().toLowerCase();
    const exact = buttons.find((button) => button.textContent.toLowerCase() === typed);
    if (typed) (exact ?? buttons.find((button) => !button.hidden))?.click();
  });
  desk.querySelector(".choices").before(search);
}

function returnToPlatform() {
  const link = desk.querySelector("[data-follow]");
  if (link) setTimeout(() => link.click(), TIME_TO_READ_THE_CODE);
}

document.addEventListener("click", zoom);
if (desk) {
  document.addEventListener("keydown", pressKey);
  desk.addEventListener("submit", (event) => event.submitter?.classList.add("pressed"));
  new MutationObserver(() => {
    offerChoiceSearch();
    returnToPlatform();
    if (document.activeElement === document.body) desk.focus({ preventScroll: true });
    if (desk.getBoundingClientRect().top < 0) scrollTo(0, 0);
  }).observe(desk, { childList: true });
  offerChoiceSearch();
  returnToPlatform();
}
