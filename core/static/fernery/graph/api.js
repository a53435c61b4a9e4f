// Reads from the server. A failure is an Error whose message is for the person.
export async function read(path, query = {}) {
  const given = Object.entries(query).filter(([, value]) => String(value));
  const reply = await fetch(`${location.pathname}${path}/?${new URLSearchParams(given)}`).catch(() => {
    throw new Error("The server cannot be reached. Check that it is running.");
  });
  if (reply.redirected) throw new Error("You are signed out. Reload the page to sign in.");
  if (reply.status === 404) throw Object.assign(new Error("That memory is no longer there."), { missing: true });
  const body = await reply.json().catch(() => ({}));
  if (!reply.ok) throw new Error(body.error ?? `The server answered with error ${reply.status}.`);
  return body;
}
