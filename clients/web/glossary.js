// A glossary as people type it, or paste it from two columns of a spreadsheet.

/** Undefined when it has no entry. @param {string} text */
export function parseGlossary(text) {
  const entries = text.split(/\r\n?|\n/).flatMap((line, index) => {
    if (!line.trim()) return [];
    const separator = ["\t", " = ", "="].find((one) => line.trim().includes(one)) ?? "=";
    const sides = line
      .trim()
      .split(separator)
      .map((side) => side.trim());
    if (sides.length === 2 && sides.every(Boolean)) return [sides];
    throw new Error(`Line ${index + 1} of the glossary should be a term, “=” and its translation.`);
  });
  /** @type {Record<string, string>} */
  const glossary = Object.fromEntries(entries);
  const twice = entries.find(([term, own]) => glossary[term] !== own);
  if (twice) throw new Error(`The glossary gives two translations of “${twice[0]}”.`);
  return entries.length > 0 ? glossary : undefined;
}
