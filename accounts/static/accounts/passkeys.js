// Hands the page's passkey button to allauth's script, and shows a failure where it can be seen.
const button = document.getElementById("passkey");
const step = button.dataset.passkey;
const ids = { credential: "id_credential", passwordless: "id_passwordless", data: "passkey-options" };

// Enter in a field presses the button too, and the form must wait for the credential.
button.addEventListener("click", (event) => event.preventDefault());
window.allauth.webauthn.forms[`${step}Form`]({ ids: { ...ids, [step]: button.id } });

document.addEventListener("allauth.error", (event) => {
  event.preventDefault();
  document.getElementById("passkey-failed").hidden = false;
});
