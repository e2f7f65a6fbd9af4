// What every page shares: the marker's name, and requests whose failure shows on the screen.
const $ = (selector) => document.querySelector(selector);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

$("#marker").value = (!settings.fixed && localStorage.getItem("marker")) || settings.name;
$("#marker").disabled = settings.fixed;
$("#marker").addEventListener("input", (event) => localStorage.setItem("marker", event.target.value));

function fail(message) {
  $("#failure").textContent = message;
  $("#failure").hidden = !message;
}

async function post(url, body) {
  // A log-in in another tab may have replaced the token that this page came with.
  const xsrf = document.cookie.match(/(?:^|; )_xsrf=([^;]*)/)?.[1] ?? settings.xsrf;
  const reply = await fetch(url, {
    method: "POST",
    headers: {"Content-Type": "application/json", "X-XSRFToken": xsrf},
    body: JSON.stringify({marker: $("#marker").value, ...body}),
    signal: AbortSignal.timeout(150_000),
  }).catch(() => {
    throw new Error("The server did not answer. What you entered is still here: try again when it is back.");
  });
  const found = await reply.json().catch(() => ({error: `The server answered ${reply.status}. Reload this page.`}));
  if (found.error || !reply.ok) throw new Error(found.error ?? `The server answered ${reply.status}.`);
  return found;
}
