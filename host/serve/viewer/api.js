// Requests to the server, and the token that they carry.

/** @type {(path: string, token: string | null, method?: string, body?: object) => Promise<Response>} */
const send = (path, token, method = "GET", body = undefined) =>
  fetch(`/api/${path}`, { method, headers: { authorization: `Bearer ${token}` }, body: body && JSON.stringify(body) });

/** @type {(message: string, status: number) => Refusal} */
const refusal = (message, status) => Object.assign(new Error(message), { status });

/** Storage, unlike a cookie, is seen by this port alone. An old link must not lock the other tabs out. @param {string} token */
export async function keepToken(token) {
  const answer = await send("revision", encodeURIComponent(token)).catch(() => undefined);
  if (answer?.ok) localStorage.setItem("token", encodeURIComponent(token));
}

/** @type {<Answer>(path: string, method?: string, body?: object) => Promise<Answer>} */
export const api = async (path, method = "GET", body = undefined) => {
  const unanswered = () => Promise.reject(refusal("Daybook is not answering.", 0));
  const response = await send(path, localStorage.getItem("token"), method, body).catch(unanswered);
  const answer = await response.json().catch(unanswered);
  if (!response.ok) throw refusal(answer.error, response.status);
  return answer;
};
