import { useEffect, useState } from "react";

const PAUSE_MS = 120;

/** The text as it stood at the last pause in typing, so that not every key asks the server. */
export function useSettled(text: string): string {
  const [settled, settle] = useState(text);
  useEffect(() => {
    const timer = setTimeout(() => settle(text), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [text]);
  return settled;
}
