// The side navigation keeps its folded sections and its scroll from page to page. This runs
// before the first paint, so that nothing jumps.
{
  const nav = document.querySelector(".sidebar > nav");
  const switcher = document.querySelector(".switcher");
  const sections = [...nav.querySelectorAll("[data-section]")];
  const current = nav.querySelector("[aria-current]");

  // A browser may refuse its storage, and the navigation then starts afresh on each page.
  const attempt = (use) => {
    try {
      return use();
    } catch {
      return null;
    }
  };

  for (const section of sections) {
    const key = `fernery-folded-${section.dataset.section}`;
    if (attempt(() => localStorage.getItem(key)) && !section.contains(current)) section.open = false;
    // On the click and not the toggle, which also fires for a section that starts open.
    section.firstElementChild.addEventListener("click", () =>
      attempt(() => (section.open ? localStorage.setItem(key, "1") : localStorage.removeItem(key))),
    );
  }

  // Not scrollIntoView, which would also move where the Tab key starts.
  const showCurrent = () => {
    if (!current) return;
    const [frame, link] = [nav, current].map((each) => each.getBoundingClientRect());
    if (link.top < frame.top || link.bottom > frame.bottom) nav.scrollTop += link.top - frame.top - frame.height / 2;
  };
  nav.scrollTop = Number(attempt(() => sessionStorage.getItem("fernery-navigation")));
  showCurrent();
  nav.parentElement.addEventListener("toggle", showCurrent);
  addEventListener("pagehide", () => attempt(() => sessionStorage.setItem("fernery-navigation", nav.scrollTop)));

  for (const name of ["click", "focusin"]) {
    document.addEventListener(name, ({ target }) => switcher.contains(target) || (switcher.open = false));
  }
}
