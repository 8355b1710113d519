// Recording and undoing. A filled-in form has one id, so however often it is sent, it makes one record.
"use strict";

const form = byId("recording");
let recordId = newId();

function showFields() {
  const chosen = [form.elements.activity.value, form.elements.when.value];
  byId("particulars").hidden = !chosen[0];
  for (const each of all("[data-for]", form)) {
    each.hidden = each.disabled = !each.dataset.for.split(" ").some((name) => chosen.includes(name));
  }
}

function clearNotices() {
  for (const id of ["saved", "warnings", "not-saved"]) write(byId(id), "");
}

function filledIn() {
  const field = (name) => (form.elements[name].matches(":enabled") && form.elements[name].value) || null;
  const interval = field("harvest_interval_days");
  return {
    id: recordId,
    activity: form.elements.activity.value,
    zone: zone || field("zone"),
    hours_ago: field("count") * field("hours_each"), // no date, so the phone's clock does not matter
    product: field("product"),
    note: field("note"),
    harvest_interval_days: interval && Number(interval),
  };
}

for (const name of ["input", "change"]) {
  form.addEventListener(name, () => {
    recordId = newId();
    clearNotices();
    showFields();
  });
}
addEventListener("hashchange", () => write(byId("saved"), ""));
form.addEventListener("submit", (event) => {
  event.preventDefault();
  attempt(byId("save"), byId("not-saved"), async () => {
    const { warnings } = JSON.parse(await request("api/record", {}, filledIn()));
    outdateTurns();
    await refresh();
    form.reset();
    recordId = newId();
    showFields();
    write(byId("saved"), byId("saved").dataset.text);
    write(byId("warnings"), warnings.map((each) => each.message).join("\n"));
    byId(warnings.length ? "warnings" : "saved").scrollIntoView({ block: "center" });
  });
});

onClick(".undo", (button) => {
  if (!confirm(button.dataset.confirm)) return;
  attempt(button, byId("failed"), async () => {
    await request("api/undo", {}, { id: button.dataset.id });
    clearNotices();
    outdateTurns();
    await refresh();
  });
});
showFields();
