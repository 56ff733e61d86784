// Adds fields to each `textarea[data-json-editor]`, whose value is the root's type: object, array or any.
// The textarea is what is submitted, and is rewritten only when a field is edited.
// `data-json-item` is the JSON of a new item of a root array. `data-json-names` is the id of a datalist of root keys.
(() => {
  const { inferType, isContainer, isNumber, listEntries, parseTree, serializeTree } = jsonTree;
  const editorsByTextarea = new WeakMap();
  const clonePart = (name) =>
    document.getElementById("json-editor-parts").content.querySelector(`.json-${name}`).cloneNode(true);

  class JsonEditor {
    #controlsByNode = new Map();

    constructor(textarea) {
      this.textarea = textarea;
      this.label = textarea.labels[0].textContent;
      this.rootType = textarea.dataset.jsonEditor;
      this.element = clonePart("editor");
      this.element.ariaLabel = `${this.label} as fields`;
      textarea.before(this.element, clonePart("caption"));
      textarea.addEventListener("input", () => this.readTextarea());
      this.readTextarea();
    }

    readTextarea() {
      const text = this.textarea.value.trim();
      try {
        this.root = text ? parseTree(text) : { type: this.rootType === "array" ? "array" : "object", entries: [] };
      } catch (error) {
        return this.element.replaceChildren(clonePart(error instanceof RangeError ? "too-large" : "unparsed"));
      }
      this.renderTree();
    }

    writeTextarea() {
      const isEmpty = isContainer(this.root) && !listEntries(this.root).length;
      this.textarea.value = isEmpty ? "" : serializeTree(this.root);
      this.validateTree();
      // Marks the panel as edited: adding or removing an entry fires no input event.
      this.element.dispatchEvent(new Event("input", { bubbles: true }));
    }

    // After a structural change. `selector` names the control of `focusedNode` that gets the focus.
    applyChange(focusedNode, selector) {
      this.renderTree();
      this.writeTextarea();
      this.#controlsByNode.get(focusedNode).querySelector(selector).focus();
    }

    renderTree() {
      this.#controlsByNode.clear();
      const hasRootRow = this.rootType === "any" || this.rootType !== this.root.type;
      this.element.replaceChildren(hasRootRow ? this.renderNode(this.root, null, []) : this.renderEntries(this.root, []));
      if (!hasRootRow) this.#controlsByNode.set(this.root, this.element);
      this.validateTree();
    }

    formatPath = (path) => `${this.label} ${path.join(".")}`.trim();

    renderEntries(node, path) {
      const element = clonePart("entries");
      const addButton = element.querySelector(".json-add");
      addButton.before(...node.entries.map((entry, index) => this.renderNode(entry, node, [...path, index + 1])));
      const action = node.type === "object" ? "Add field" : "Add item";
      addButton.append(action);
      addButton.ariaLabel = `${action} to ${this.formatPath(path)}`;
      addButton.addEventListener("click", () => {
        const itemJson = node === this.root && node.type === "array" && this.textarea.dataset.jsonItem;
        const entry = itemJson ? parseTree(itemJson) : { type: "string", text: "", isTypeInferred: true };
        node.entries.push(entry);
        this.applyChange(entry, node.type === "object" ? ".json-name" : ".json-value");
      });
      return element;
    }

    renderNode(node, parent, path) {
      const element = clonePart("node");
      const [nameInput, valueInput, booleanSelect, typeSelect, removeButton] = element.firstElementChild.children;
      const pathLabel = this.formatPath(path);
      this.#controlsByNode.set(node, element);
      nameInput.ariaLabel = `Name of ${pathLabel}`;
      valueInput.ariaLabel = booleanSelect.ariaLabel = `Value of ${pathLabel}`;
      typeSelect.ariaLabel = `Type of ${pathLabel}`;
      removeButton.ariaLabel = `Remove ${pathLabel}`;
      nameInput.value = node.name ?? "";
      valueInput.value = node.text ?? "";
      booleanSelect.value = String(node.text === "true");
      typeSelect.value = node.type;
      const { jsonNames } = this.textarea.dataset;
      if (jsonNames && parent === this.root) nameInput.setAttribute("list", jsonNames);

      // An inferred boolean keeps its text input, since the user may be typing a longer word.
      const hasBooleanSelect = node.type === "boolean" && !node.isTypeInferred;
      if (parent?.type !== "object") nameInput.remove();
      if (hasBooleanSelect || isContainer(node) || node.type === "null") valueInput.remove();
      if (!hasBooleanSelect) booleanSelect.remove();
      if (!parent) removeButton.remove();
      if (isContainer(node)) element.append(this.renderEntries(node, path));

      nameInput.addEventListener("input", () => {
        node.name = nameInput.value;
        this.writeTextarea();
      });
      for (const input of [valueInput, booleanSelect]) {
        input.addEventListener("input", () => {
          node.text = input.value;
          if (node.isTypeInferred) typeSelect.value = node.type = inferType(node.text);
          this.writeTextarea();
        });
      }
      typeSelect.addEventListener("change", () => {
        // `text` and `entries` are both kept, so that stepping through the types with the arrow keys loses nothing.
        Object.assign(node, { type: typeSelect.value, isTypeInferred: false });
        node.text ??= "";
        node.entries ??= [];
        this.applyChange(node, ".json-type");
      });
      removeButton.addEventListener("click", () => {
        parent.entries.splice(parent.entries.indexOf(node), 1);
        this.applyChange(parent, ":scope > .json-entries > .json-add");
      });
      return element;
    }

    validateTree() {
      for (const input of this.element.querySelectorAll("[aria-invalid]")) {
        input.ariaInvalid = input.ariaDescribedByElements = null;
      }
      for (const message of this.element.querySelectorAll(".json-error")) message.remove();
      this.validateNode(this.root);
    }

    validateNode(node) {
      if (node.type === "number" && !isNumber(node.text)) {
        this.showError(node, ".json-value", "Write a number such as 0.7, or choose the type Text.");
      }
      const names = new Set();
      for (const entry of isContainer(node) ? listEntries(node) : []) {
        if (node.type === "object") {
          if (!entry.name && !entry.isEmptyNameAllowed) this.showError(entry, ".json-name", "Give a name.");
          else if (names.has(entry.name)) this.showError(entry, ".json-name", `${entry.name} occurs twice.`);
          names.add(entry.name);
        }
        this.validateNode(entry);
      }
    }

    showError(node, selector, text) {
      const row = this.#controlsByNode.get(node).firstElementChild;
      const message = Object.assign(clonePart("error"), { textContent: text });
      row.after(message);
      Object.assign(row.querySelector(selector), { ariaInvalid: "true", ariaDescribedByElements: [message] });
    }
  }

  function attachEditors() {
    for (const textarea of document.querySelectorAll("textarea[data-json-editor]")) {
      if (!editorsByTextarea.has(textarea)) editorsByTextarea.set(textarea, new JsonEditor(textarea));
    }
  }
  document.addEventListener("htmx:after:swap", attachEditors);
  attachEditors();

  // An invalid entry has no JSON form, so the server could not report it. `#try` is the scorer form's second action.
  document.addEventListener("htmx:config:request", (event) => {
    if (!event.target.matches("form, #try")) return;
    const invalidInput = event.target.closest("form").querySelector(".json-editor [aria-invalid]");
    if (!invalidInput) return;
    event.preventDefault();
    invalidInput.focus();
  });
})();
