// Loaded before the first paint, so that a chosen theme never flashes the other one.
// The name and values are those of Django's admin, which therefore follows the same choice.
(() => {
  const buttons = () => document.querySelectorAll("[data-set-theme]");

  function show(theme) {
    document.documentElement.dataset.theme = theme;
    for (const button of buttons()) {
      button.setAttribute("aria-pressed", button.dataset.setTheme === theme);
    }
  }

  function saved() {
    try {
      return localStorage.getItem("theme") ?? "auto";
    } catch {
      return "auto"; // The browser forbids storage.
    }
  }

  show(saved());
  document.addEventListener("DOMContentLoaded", () => show(saved()));
  document.addEventListener("click", (event) => {
    const theme = event.target.closest("[data-set-theme]")?.dataset.setTheme;
    if (!theme) return;
    show(theme);
    localStorage.setItem("theme", theme);
  });
})();
