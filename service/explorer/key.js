// The API key, which is kept until the tab closes. Only the first request and a button ask for it, never typing.

const dialog = document.querySelector("#key");
const form = dialog.querySelector("form");

export function askForKey() {
  const { promise, resolve } = Promise.withResolvers();
  form.reset();
  form.querySelector(".error").hidden = !sessionStorage.getItem("key");
  sessionStorage.removeItem("key");
  dialog.returnValue = "";
  dialog.onclose = () => {
    if (dialog.returnValue) sessionStorage.setItem("key", form.elements.key.value.trim());
    resolve(Boolean(dialog.returnValue));
  };
  dialog.showModal();
  return promise;
}
