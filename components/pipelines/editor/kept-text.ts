import { useEffect, useState } from "react";
import type { RevisionView } from "@/lib/client/definitions";

/** `base` is the revision that the text was begun from, so that a later one is never replaced unseen. */
type Edit = { text: string; base?: RevisionView };

function readKept(key: string): Edit | undefined {
  const kept = sessionStorage.getItem(key);
  return kept ? (JSON.parse(kept) as Edit) : undefined;
}

/**
 * An edit that outlives its page. A page cannot refuse every way of leaving it, such as Back, so the tab keeps
 * the text until it is saved or discarded. Only closing the tab would lose it, and the browser asks first.
 */
export function useKeptText(key: string, latest: RevisionView | undefined, blank: string) {
  const fresh = { text: latest?.yaml ?? blank, base: latest };
  const [restored, setRestored] = useState(() => readKept(key));
  const [{ text, base }, setEdit] = useState<Edit>(restored ?? fresh);
  const initial = base?.yaml ?? blank;
  const isEdited = text !== initial;

  useEffect(() => {
    if (!isEdited) return;
    const warn = (event: Event) => event.preventDefault();
    window.addEventListener("beforeunload", warn);
    return () => window.removeEventListener("beforeunload", warn);
  }, [isEdited]);

  const forget = () => sessionStorage.removeItem(key);
  return {
    text,
    base,
    isEdited,
    isRestored: restored !== undefined && isEdited,
    forget,
    setText(typed: string) {
      setEdit({ text: typed, base });
      if (typed === initial) forget();
      else sessionStorage.setItem(key, JSON.stringify({ text: typed, base }));
    },
    discard() {
      forget();
      setRestored(undefined);
      setEdit(fresh);
    },
  };
}
