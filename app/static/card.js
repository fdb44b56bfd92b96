// Keys, zoom, flags and choice search for the card on which a task is answered.

import "./questions.js";
import "./repeats.js";

const MOST_CHOICES_WITH_KEYS = 10;
const TIME_TO_READ_THE_CODE = 4000;
const says = document.body.dataset;
const card = document.getElementById("card");

function pressKey(event) {
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("input:not(.options input), textarea, select")) {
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
  } else if (steerAudio(key)) {
    event.preventDefault();
  }
}

function leaveInput(input) {
  input.closest("details")?.removeAttribute("open");
  card.focus({ preventScroll: true });
}

// Focus moves within the click itself, so that not even the first letter runs a shortcut.
function openFlag(event) {
  const flag = event.target.closest(".flag > summary")?.parentElement;
  if (!flag) return;
  event.preventDefault();
  flag.open = !flag.open;
  if (flag.open) flag.querySelector("[name=note]").focus();
}

function sendNoteAlong({ formData }) {
  const note = card.querySelector(".flag [name=note]")?.value;
  if (note) formData.set("note", note);
}

// A forgotten tab must not take a task that nobody is there to answer.
function holdPollWhileHidden(event) {
  if (document.hidden && event.target.matches("[data-last]")) event.preventDefault();
}

// The player's own controls keep every key to themselves, so they may not keep the focus.
// Tab passes them by: Space and the arrows steer the player from anywhere.
function keepKeysFromPlayer() {
  const audio = card.querySelector("audio");
  if (!audio) return;
  audio.tabIndex = -1;
  audio.title = says.audioKeys;
  const giveBack = () => document.activeElement === audio && card.focus({ preventScroll: true });
  for (const used of ["play", "pause", "seeking", "volumechange", "ratechange"]) {
    audio.addEventListener(used, giveBack);
  }
}

function steerAudio(key) {
  const audio = card.querySelector("audio");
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
  dialog.ariaLabel = says.enlarged;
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
  const buttons = [...card.querySelectorAll(".choices button")];
  if (buttons.length <= MOST_CHOICES_WITH_KEYS || card.querySelector("[type=search]")) return;
  const search = Object.assign(document.createElement("input"), { type: "search" });
  search.placeholder = search.ariaLabel = says.findByKey;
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
  card.querySelector(".choices").before(search);
}

function returnToPlatform() {
  const link = card.querySelector("[data-follow]");
  if (link) setTimeout(() => link.click(), TIME_TO_READ_THE_CODE);
}

document.addEventListener("click", zoom);
if (card) {
  document.addEventListener("keydown", pressKey);
  card.addEventListener("click", openFlag);
  card.addEventListener("formdata", sendNoteAlong);
  card.addEventListener("htmx:before:request", holdPollWhileHidden);
  card.addEventListener("submit", (event) => event.submitter?.classList.add("pressed"));
  new MutationObserver(() => {
    offerChoiceSearch();
    keepKeysFromPlayer();
    returnToPlatform();
    if (document.activeElement === document.body) card.focus({ preventScroll: true });
    if (card.getBoundingClientRect().top < 0) scrollTo(0, 0);
  }).observe(card, { childList: true });
  offerChoiceSearch();
  keepKeysFromPlayer();
  returnToPlatform();
}
