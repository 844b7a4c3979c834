/** The parser's message, and what pasting from a chat or a web page may have left in the text. */
export function explainYamlFault(message: string, text: string): string {
  if (/^\s*```/.test(text)) return `${message}. Remove the Markdown fence around it`;
  const at = text.search(/(?<=^ *|:|^ *-)\u00a0/m);
  if (at < 0) return message;
  return `${message}. Replace the no-break space on line ${text.slice(0, at).split("\n").length} with a space`;
}
