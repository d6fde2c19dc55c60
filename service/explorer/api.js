// Calls to the service. The key is asked for when one is refused, and is kept until the tab closes.

const dialog = document.querySelector("#key");
let asking = null;

function askForKey(message) {
  asking ??= new Promise((resolve) => {
    const form = dialog.querySelector("form");
    form.reset();
    dialog.returnValue = "";
    dialog.querySelector(".hint").textContent = sessionStorage.getItem("key") ? "That key was refused." : message;
    dialog.onclose = () => {
      if (dialog.returnValue) sessionStorage.setItem("key", form.elements.key.value.trim());
      asking = null;
      resolve(Boolean(dialog.returnValue));
    };
    dialog.showModal();
  });
  return asking;
}

export async function call(route, body) {
  const key = sessionStorage.getItem("key");
  const headers = { ...(key && { Authorization: `Bearer ${key}` }), ...(body && { "Content-Type": "application/json" }) };
  let response, answer;
  try {
    response = await fetch(route, { headers, ...(body && { method: "POST", body: JSON.stringify(body) }) });
    answer = await response.json();
  } catch {
    throw new Error("The service did not answer. Is it still running?");
  }
  if (response.ok) return answer;
  if (response.status === 401 && (await askForKey("It is the value of CONCEPTPATH_API_KEY where the service runs."))) {
    return call(route, body);
  }
  throw Object.assign(new Error(answer.error.message), answer.error);
}
