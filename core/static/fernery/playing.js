// Playing recordings. A player's address ends in its offset, as #t=seconds.

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-play]");
  if (!button) return;
  const player = button.nextElementSibling;
  if (!player.hidden) player.currentTime = Number(player.src.split("#t=")[1]);
  player.hidden = false;
  player.play().catch(() => {}); // Its error event says what matters.
});

function onPlay({ target }) {
  for (const other of document.querySelectorAll("audio, video")) if (other !== target) other.pause();
}

function onError({ target }) {
  if (!target.matches?.(".player > :is(audio, video)")) return;
  for (const each of target.parentElement.children) each.hidden = !each.matches("[role=alert]");
}

// Neither event bubbles.
document.addEventListener("play", onPlay, true);
document.addEventListener("error", onError, true);
