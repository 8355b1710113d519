// What the other scripts share. They keep to ES2017, for old Android and WeChat browsers.
// The only HTML that they insert is the daemon's, which has escaped all that a person or a model wrote.
"use strict";

const TIMEOUT_MS = 20000;
const { zone, lang } = document.body.dataset;
const byId = (id) => document.getElementById(id);
const all = (selector, within = document) => Array.from(within.querySelectorAll(selector));
const newId = () => Array.from(crypto.getRandomValues(new Uint32Array(3)), (part) => part.toString(36)).join("");

// Milliseconds since the page was asked for. One of the phone's clocks can be set back, and the other stops while it
// sleeps, so this follows whichever has moved further. It is never compared with the board's.
const clock = { wall: Date.now(), steady: performance.now(), total: performance.now() };
function elapsed() {
  const wall = Date.now(), steady = performance.now();
  Object.assign(clock, { wall, steady, total: clock.total + Math.max(wall - clock.wall, steady - clock.steady) });
  return clock.total;
}

function ago(seconds) {
  const [now, minutes, hours, days] = document.body.dataset.ages.split("|");
  if (seconds < 60) return now;
  const [words, each] = seconds < 7200 ? [minutes, 60] : seconds < 172800 ? [hours, 3600] : [days, 86400];
  return words.replace("#", Math.floor(seconds / each));
}

function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

// Storage may be full or forbidden. The page then works, and remembers less.
function recall(key, otherwise) {
  try {
    return JSON.parse(localStorage.getItem(key)) || otherwise;
  } catch (error) {
    return otherwise;
  }
}

function remember(key, value) {
  try {
    localStorage.setItem(key, JSON.stringify(value));
  } catch (error) {}
}

// The text of the response. If the daemon refuses, the error has its `code` and `message`.
function request(path, query, body) {
  const url = path + "?" + new URLSearchParams(Object.entries(Object.assign({ lang }, query)));
  const post = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const hangUp = window.AbortController ? new AbortController() : { abort() {} };
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => (reject(new Error("timeout")), hangUp.abort()), TIMEOUT_MS);
    fetch(url, Object.assign({ credentials: "same-origin", signal: hangUp.signal }, post))
      .then(async (response) => {
        if (response.status === 401) location.reload(); // the token has changed, and that gives the sign-in page
        const text = await response.text();
        if (!response.ok) throw JSON.parse(text).error;
        return text;
      })
      .then(resolve, reject)
      .then(() => clearTimeout(timer));
  });
}

// Do `work` with the button held down, so that a second tap does nothing. A failure is told in `notice`,
// which may have words for its code.
async function attempt(button, notice, work) {
  if (button.disabled) return;
  button.disabled = true;
  write(notice, "");
  try {
    await work();
  } catch (error) {
    write(notice, notice.dataset[error.code] || notice.dataset.text);
    if (!notice.closest("footer")) notice.scrollIntoView({ block: "center" });
  }
  button.disabled = false;
}

function onClick(selector, act) {
  document.addEventListener("click", (event) => {
    const button = event.target.closest(selector);
    if (button && event.detail < 2) act(button); // by a double tap's second half, another button may be there
  });
}

// Every second, and at once when the phone wakes or Back returns here. `act` is told which.
function onTick(act) {
  const waking = () => act(true);
  setInterval(() => document.hidden || act(false), 1000);
  document.addEventListener("visibilitychange", () => document.hidden || waking());
  document.addEventListener("resume", waking);
  addEventListener("pageshow", (event) => event.persisted && waking());
  addEventListener("online", waking);
}

function showTab() {
  const tab = ["ask", "record"].find((name) => location.hash === "#/" + name) || "now";
  document.body.dataset.tab = tab;
  byId("language").hash = location.hash;
  write(byId("failed"), "");
}

// A bare address opens the last house, so Back needs one that says which this was.
history.replaceState(null, "", "?" + new URLSearchParams([["zone", zone], ["lang", lang]]) + location.hash);
addEventListener("hashchange", () => (showTab(), scrollTo(0, 0)));
showTab();
