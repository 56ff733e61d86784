// A lossless JSON syntax tree. `JSON.parse` would reorder integer-like keys, and rewrite numbers such as 1.0.
// A node is `{type, text}` for a scalar and `{type, entries}` for a container. An entry is a node, with `name` in an object.
const jsonTree = (() => {
  const TOKEN_PATTERN = /"[^"\\]*(?:\\.[^"\\]*)*"|[{}[\]]|[^\s,:{}[\]"]+/g;
  const NUMBER_PATTERN = /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/;
  const MAX_TOKEN_COUNT = 1500;

  const isContainer = (node) => node.type === "object" || node.type === "array";
  const isNumber = (text) => NUMBER_PATTERN.test(text.trim()) && Number.isFinite(Number(text));

  // Integers above 2^53 are identifiers in practice, and the server refuses them as numbers.
  function inferType(text) {
    if (text === "true" || text === "false") return "boolean";
    return isNumber(text) && Math.abs(Number(text)) <= Number.MAX_SAFE_INTEGER ? "number" : "string";
  }

  // Throws SyntaxError if `text` is not JSON, and RangeError if it has more than MAX_TOKEN_COUNT tokens.
  function parseTree(text) {
    JSON.parse(text);
    const tokens = text.match(TOKEN_PATTERN).reverse();
    if (tokens.length > MAX_TOKEN_COUNT) throw new RangeError(`The JSON has more than ${MAX_TOKEN_COUNT} tokens.`);
    function parseNode() {
      const token = tokens.pop();
      if (token === "null") return { type: "null", text: "" };
      if (token === "true" || token === "false") return { type: "boolean", text: token };
      if (token.startsWith('"')) return { type: "string", text: JSON.parse(token) };
      if (token !== "{" && token !== "[") return { type: "number", text: token };
      const node = { type: token === "{" ? "object" : "array", entries: [] };
      while (!["}", "]"].includes(tokens.at(-1))) {
        const name = node.type === "object" ? JSON.parse(tokens.pop()) : undefined;
        node.entries.push({ name, isEmptyNameAllowed: name === "", ...parseNode() });
      }
      tokens.pop();
      return node;
    }
    return parseNode();
  }

  // Omits the entries that were added and left blank.
  const listEntries = (node) => node.entries.filter((entry) => !(entry.isTypeInferred && !entry.name && !entry.text));

  function serializeTree(node, indent = "") {
    if (node.type === "null") return "null";
    if (node.type === "boolean") return String(node.text === "true");
    if (node.type === "number" && isNumber(node.text)) return node.text.trim();
    if (!isContainer(node)) return JSON.stringify(node.text);
    const lines = listEntries(node).map((entry) => {
      const prefix = node.type === "object" ? `${JSON.stringify(entry.name ?? "")}: ` : "";
      return `${indent}  ${prefix}${serializeTree(entry, `${indent}  `)}`;
    });
    const [opening, closing] = node.type === "object" ? "{}" : "[]";
    return lines.length ? `${opening}\n${lines.join(",\n")}\n${indent}${closing}` : opening + closing;
  }

  return { inferType, isContainer, isNumber, listEntries, parseTree, serializeTree };
})();
