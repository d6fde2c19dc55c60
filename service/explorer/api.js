// Calls to the service. A failure is an Error with a message for the user, and perhaps a `code` and a `status`.

const PATIENCE_SECONDS = 60;

export const withQuery = (route, parameters) => `${route}?${new URLSearchParams(parameters)}`;

export const conceptRoute = (name, page) => withQuery(`concepts/${encodeURIComponent(name)}`, page);

export async function call({ route, body }, signal) {
  const key = sessionStorage.getItem("key");
  const headers = {
    ...(key && { Authorization: `Bearer ${key}` }),
    ...(body && { "Content-Type": "application/json" }),
  };
  const timeout = AbortSignal.timeout(1000 * PATIENCE_SECONDS);
  let response, text;
  try {
    const sent = body && { method: "POST", body: JSON.stringify(body) };
    response = await fetch(route, { headers, signal: signal ? AbortSignal.any([signal, timeout]) : timeout, ...sent });
    text = await response.text();
  } catch {
    throw new Error(
      timeout.aborted
        ? `No answer came within ${PATIENCE_SECONDS} seconds. The service may be busy, or still downloading a model.`
        : "The service did not answer. Is it still running?",
    );
  }
  const answer = parsed(text);
  const { status } = response;
  if (response.ok && answer) return answer;
  if (answer?.error?.message) throw Object.assign(new Error(), answer.error, { status });
  const cause = status === 500 ? "The service failed on this request" : "The reply was not one of ConceptPath's";
  throw new Error(`${cause} (HTTP ${status}). ${status === 500 ? "Its log says why." : "A proxy may be in the way."}`);
}

function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}

// A service with no key also gives 401, under a host name that it does not trust. No key would help there.
export const lacksKey = (error) => error.status === 401 && error.message.includes("Bearer");
