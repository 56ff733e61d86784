// The check editor: keeps comparators, units and pinned versions consistent with the scorer and the dataset.
(() => {
  const UPPER_BOUNDS = { gte: "lte", gt: "lt", lte: "lte", lt: "lt", eq: "lte" };
  const LOWER_BOUNDS = { gte: "gte", gt: "gt", lte: "gte", lt: "gt", eq: "gte" };
  const defaultComparatorsBySelect = new WeakMap();
  const getOptionText = (select, value) => [...select.options].find((option) => option.value === value).text;

  function getScale(editor) {
    const { scorer_ref: scorer, scorer_version: version } = editor.elements;
    const scalesByVersion = JSON.parse(editor.dataset.scales)[scorer.value];
    return scalesByVersion?.[Number(version.value)] ?? scalesByVersion?.active ?? { unit: "", mean_comparator: "gte" };
  }

  // Updates the check's or one slice's controls. Returns whether the value of `comparator` has changed.
  function updateThreshold(comparator, scale, isEdited) {
    const prefix = comparator.name.replace(/comparator$/, "");
    const aggregation = comparator.form.elements[`${prefix}aggregation`].value;
    const passUnit = { pass_rate: "share, 0 to 1", all_pass: "always 1" }[aggregation];
    document.getElementById(`${prefix}threshold-unit`).textContent = passUnit ?? scale.unit;
    if (!prefix) document.getElementById("margin-unit").textContent = passUnit ? "share, 0 to 1" : scale.unit;

    const defaultComparator = aggregation === "mean" ? scale.mean_comparator : "gte";
    const hasDirectionChanged = defaultComparatorsBySelect.get(comparator) !== defaultComparator;
    defaultComparatorsBySelect.set(comparator, defaultComparator);
    comparator.options[0].text = `${getOptionText(comparator, defaultComparator)} (default)`;

    const previousValue = comparator.value;
    if (!isEdited || !previousValue) return false;
    // An upper bound on a pass rate is deliberate, so it survives a change that keeps the direction.
    if (aggregation === "all_pass") comparator.value = "gte";
    else if (defaultComparator === "lte") comparator.value = UPPER_BOUNDS[previousValue];
    else if (hasDirectionChanged) comparator.value = LOWER_BOUNDS[previousValue];
    return comparator.value !== previousValue;
  }

  // `editedInput` is null for a render, which must not change a stored comparator.
  function updateThresholds(editedInput) {
    const editor = document.querySelector("fieldset[data-scales]");
    if (!editor) return;
    const scale = getScale(editor);
    const messages = [];
    for (const comparator of editor.querySelectorAll("select[name$=comparator]")) {
      const inputNames = ["scorer_ref", "scorer_version", comparator.name.replace(/comparator$/, "aggregation")];
      if (!updateThreshold(comparator, scale, inputNames.includes(editedInput?.name))) continue;
      const label = comparator.ariaLabel ?? "Comparator";
      messages.push(`${label} changed to “${getOptionText(comparator, comparator.value).toLowerCase()}”.`);
    }
    if (editedInput) document.getElementById("comparator-status").textContent = messages.join(" ");
  }

  // A version number belongs to one ref, so it is restored only if the rendered ref is restored.
  function resetVersion(refInput) {
    const versionInput = refInput.form.elements[refInput.name.replace("_ref", "_version")];
    const renderedRef = refInput.defaultValue ?? refInput.querySelector("[selected]")?.value;
    versionInput.value = refInput.value.trim() === renderedRef?.trim() ? versionInput.defaultValue : "";
  }

  document.addEventListener("input", ({ target }) => {
    if (!target.closest("fieldset[data-scales]")) return;
    if (target.matches("#scorer_ref, #dataset_ref")) resetVersion(target);
    if (target.matches("#scorer_ref, #scorer_version, [name$=aggregation], [name$=comparator]")) updateThresholds(target);
  });
  document.addEventListener("htmx:after:swap", () => updateThresholds(null));
  updateThresholds(null);
})();
