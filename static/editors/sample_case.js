// The New suite form shows its note while the cases contain the sample. A change of dataset may clear or restore it.
document.addEventListener("input", () => {
  const note = document.getElementById("sample-case-note");
  if (note) note.hidden = !document.getElementById("cases").value.includes(note.dataset.sampleInput);
});
