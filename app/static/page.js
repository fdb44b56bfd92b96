// Small conveniences for any page.

document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-copy]");
  if (!button) return;
  document.querySelector(button.dataset.copy).select();
  // navigator.clipboard does not exist over plain HTTP, which is how a LAN is served.
  document.execCommand("copy");
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = "Copy"), 1500);
});

document.addEventListener("submit", (event) => {
  if (event.target.matches("[data-slow]")) event.submitter?.setAttribute("aria-busy", "true");
});

window.addEventListener("pageshow", () => {
  document.querySelector("[data-slow] [aria-busy]")?.removeAttribute("aria-busy");
});
