// Keeps the readings, verdicts and alerts current, and makes them look stale whenever that is not sure.
"use strict";

const REFRESH_MS = 15000, RETRY_MS = 4000, STALE_MS = 60000, CHARTS_MS = 300000;
// Going back may bring a copy from the browser's cache, of any age.
const live = { at: 0, unsure: performance.navigation.type === 2, failed: false, chartsAt: 0, dueAt: 0, asked: 0, heard: "", heardAt: -Infinity };

function showAges() {
  const sinceMs = elapsed() - live.at;
  document.body.classList.toggle("stale", live.failed || live.unsure || sinceMs > STALE_MS);
  document.body.classList.toggle("offline", live.failed);
  for (const each of all("#now [data-age]")) write(each, live.unsure ? "?" : ago(Number(each.dataset.age) + sinceMs / 1000));
}

function replacePart(part) {
  const old = byId(part.id);
  for (const details of all("details", part)) details.open = (byId(details.id) || details).open;
  if (!part.isEqualNode(old)) old.replaceWith(part);
}

function signalIfNew() {
  const alerts = byId("urgent").dataset.alerts;
  if (alerts.split(" ").some((each) => !live.heard.includes(each))) {
    byId("urgent").classList.add("new");
    if (navigator.vibrate) navigator.vibrate([300, 150, 300]);
  }
  live.heard = alerts;
}

async function refresh() {
  const mine = ++live.asked, at = elapsed(); // ages count from the asking, since the answer may be long on its way
  const charts = live.unsure || at - live.chartsAt > CHARTS_MS;
  live.dueAt = Infinity;
  const html = await request("live", charts ? { zone, charts } : { zone }).catch(() => "");
  if (mine !== live.asked) return;
  const page = new DOMParser().parseFromString(html, "text/html");
  live.failed = !page.getElementById("now"); // or it is not ours, but a router's sign-in page
  if (!live.failed) {
    Array.from(page.body.children).forEach(replacePart);
    Object.assign(live, { at, unsure: false, chartsAt: charts ? at : live.chartsAt });
    signalIfNew();
  }
  live.dueAt = live.failed ? elapsed() + RETRY_MS : at + REFRESH_MS;
  showAges();
}

onClick(".acknowledge", (button) => {
  if (elapsed() - live.heardAt < 700) return; // the next alert has only just taken the last one's place
  live.heardAt = elapsed();
  attempt(button, byId("failed"), async () => {
    await request("api/acknowledge", {}, { id: button.dataset.id }).catch((error) => {
      if (error.code !== "unknown_alert") throw error; // otherwise it is over already
    });
    await refresh();
  });
});

onTick((waking) => {
  showAges();
  if (waking || elapsed() > live.dueAt) refresh();
});
Object.assign(live, { heard: byId("urgent").dataset.alerts, dueAt: REFRESH_MS });
showAges();
if (live.unsure) refresh();
