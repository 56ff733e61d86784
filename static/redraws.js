// Keeps typed text when part of a form is redrawn. The server returns only the values that the request carried, so
// two kinds would be lost: text typed while the request was in flight, and text in a field that an earlier redraw
// removed, for example by a change of kind.
const TEXT_INPUTS = "textarea, input[type=text]";
// For each form, by field name: the typed `value`, and whether the latest request carried it.
const typedValuesByForm = new WeakMap();

const listTextInputs = (form) => [...form.querySelectorAll(TEXT_INPUTS)];

document.addEventListener("input", ({ target }) => {
  // A field that triggers a redraw must keep the value that the server rendered the other fields for.
  if (target.hasAttribute("hx-post")) return;
  // The rows of a list are renumbered when one is removed, so their names do not identify them.
  if (!target.matches(TEXT_INPUTS) || !target.form || /[.-]\d+([.-]|$)/.test(target.name)) return;
  if (!typedValuesByForm.has(target.form)) typedValuesByForm.set(target.form, new Map());
  typedValuesByForm.get(target.form).set(target.name, { value: target.value, isSent: false });
});

document.addEventListener("htmx:config:request", ({ target }) => {
  const form = target.closest?.("form");
  const typedValues = typedValuesByForm.get(form);
  if (!typedValues) return;
  for (const input of listTextInputs(form)) {
    if (typedValues.has(input.name)) typedValues.set(input.name, { value: input.value, isSent: true });
  }
});

document.addEventListener("htmx:after:settle", () => {
  for (const form of document.forms) {
    const inputs = listTextInputs(form);
    for (const [name, typedValue] of typedValuesByForm.get(form) ?? []) {
      const input = inputs.find((input) => input.name === name);
      if (!input) typedValue.isSent = false;
      // An input that survived the swap already has the latest value, which a button may have set.
      else if (!typedValue.isSent && input.value === input.defaultValue) input.value = typedValue.value;
    }
  }
});
