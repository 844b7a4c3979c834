const wordsOf = (text: string): string =>
  ` ${text
    .toLowerCase()
    .replace(/[^\p{L}\p{N}_]+/gu, " ")
    .trim()} `;

/** Whether text speaks of one of these names, in any letter case: bare, quoted, qualified or in an expression. */
export function mentions(text: string, names: readonly string[]): boolean {
  const words = wordsOf(text);
  return names.some((name) => words.includes(wordsOf(name)));
}
