/** What may be an event, and the line where it begins. */
export type Piece = { text: string; line: number };

/** Besides white space: a byte-order mark of a joined file, a record separator, and DOS's end of file. */
const BETWEEN = new Set(" \t\r\n,\uFEFF\x1e\x1a");

/**
 * Cuts a stream of text into its top-level objects, whether they are one to a line, indented, or in lists.
 * It parses nothing, and finds its feet again after a broken one, so that the rest of the file still loads.
 */
export class Splitter {
  line = 1;
  /** Lists of events that have not been closed. */
  openLists = 0;
  private state: "between" | "object" | "string" | "escape" | "other" = "between";
  private held = "";
  private firstLine = 0;
  private depth = 0;
  private previous = "";
  /** The last character that was not white space. */
  private last = "";
  /** Its first line holds more than `{`, as in NDJSON. */
  private inline = false;

  get heldLength(): number {
    return this.held.length;
  }

  *push(text: string): Generator<Piece> {
    let start = 0;
    for (let at = 0; at < text.length; at++) {
      const character = text.charAt(at);
      if (this.state !== "between" && this.endsBefore(character)) yield this.finish(text.slice(start, at));
      if (this.state === "between") {
        start = at;
        this.begin(character);
      } else if (this.closes(character)) yield this.finish(text.slice(start, at + 1));
      if (character === "\n" ? this.previous !== "\r" : character === "\r") this.line++;
      this.previous = character;
    }
    if (this.state !== "between") this.held += text.slice(start);
  }

  *end(): Generator<Piece> {
    if (this.state !== "between") yield this.finish("");
  }

  private begin(character: string): void {
    if (character === "[") this.openLists++;
    else if (character === "]" && this.openLists > 0) this.openLists--;
    else if (!BETWEEN.has(character)) {
      this.state = character === "{" ? "object" : "other";
      this.firstLine = this.line;
      this.depth = 1;
      this.last = character;
      this.inline = false;
    }
  }

  private endsBefore(character: string): boolean {
    if (this.state === "other")
      return "\r\n".includes(character) || (this.openLists > 0 && ",]".includes(character));
    if (character !== "{" || (this.previous !== "\n" && this.previous !== "\r")) return false;
    // A brace that opens a line begins the next event, unless this one is spread over lines and awaits a value.
    return this.inline || !"[,:".includes(this.last);
  }

  private closes(character: string): boolean {
    if (this.state === "other") return false;
    if (character === "\n" || character === "\r") this.state = "object";
    else if (this.state === "escape") this.state = "string";
    else if (this.state === "string") {
      if (character === "\\") this.state = "escape";
      else if (character === '"') this.state = "object";
    } else if (character > " ") {
      this.last = character;
      if (this.line === this.firstLine) this.inline = true;
      if (character === '"') this.state = "string";
      else if (character === "{") this.depth++;
      else if (character === "}") return --this.depth === 0;
    }
    return false;
  }

  private finish(rest: string): Piece {
    const piece = { text: this.held + rest, line: this.firstLine };
    this.held = "";
    this.state = "between";
    return piece;
  }
}
