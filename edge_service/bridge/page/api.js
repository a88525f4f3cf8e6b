// Talks to the daemon. The token is sent in a header, never a cookie, so no other site can use it.

export async function request(path, options = {}) {
  const token = localStorage.getItem("token");
  const headers = { "X-Bergwatch": "1", ...(token && { Authorization: `Bearer ${token}` }) };
  const response = await fetch(`/api/${path}`, { signal: AbortSignal.timeout(5000), ...options, headers });
  if (!response.ok) throw Object.assign(new Error(await response.text()), { status: response.status });
  return response;
}

export async function command(fields) {
  return (await request("command", { method: "POST", body: JSON.stringify(fields) })).text();
}

export const sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));

const SILENT_MS = 3500; // the daemon speaks every second

// Calls onState for each state and onLost when the link fails or falls silent, for ever.
export async function follow(onState, onLost) {
  for (;;) {
    const link = new AbortController();
    let timer = setTimeout(() => link.abort(), 2 * SILENT_MS);
    try {
      const response = await request("state", { signal: link.signal });
      const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
      let pending = "";
      for (let part; !(part = await reader.read()).done; ) {
        const lines = (pending + part.value).split("\n");
        pending = lines.pop();
        for (const line of lines) {
          clearTimeout(timer);
          timer = setTimeout(() => link.abort(), SILENT_MS);
          onState(JSON.parse(line));
        }
      }
      onLost({});
    } catch (error) {
      onLost(error);
    }
    clearTimeout(timer);
    link.abort();
    await sleep(1000);
  }
}
