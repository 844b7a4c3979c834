const HERE = "http://here.invalid";

/** `next` if it leads to a page of this site, else the home page. It is read as a browser would read it. */
export function localPath(next: string | null): string {
  if (!next?.startsWith("/") || !URL.canParse(next, HERE)) return "/";
  const { origin, pathname, search, hash } = new URL(next, HERE);
  // `/.//other.example` stays here, but resolves to a path that would not.
  return origin === HERE && !pathname.startsWith("//") ? pathname + search + hash : "/";
}
