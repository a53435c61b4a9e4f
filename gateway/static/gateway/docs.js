const form = document.getElementById("key-form");
const notice = document.getElementById("notice");
const operations = document.getElementById("operations");

async function show(key) {
  const headers = key ? { Authorization: `Bearer ${key}` } : {};
  try {
    const reply = await fetch(form.dataset.document, { headers });
    const spec = await reply.json();
    if (!reply.ok) throw new Error(spec.error.message);
    SwaggerUIBundle({
      spec,
      domNode: operations,
      tryItOutEnabled: true,
      defaultModelsExpandDepth: -1,
      validatorUrl: null,
      requestInterceptor: (request) => {
        Object.assign(request.headers, headers);
        return request;
      },
    });
    operations.hidden = false;
    if (key) notice.textContent = "Calls from this page use your key, and change real memories.";
  } catch (error) {
    operations.hidden = true;
    notice.textContent = error.message;
  }
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  show(document.getElementById("key").value.trim());
});

if ("signedIn" in form.dataset) show("");
