import { useEffect, useState } from "react";

/** The text as it stood at the last pause in typing, so that not every key asks the server. */
export function useSettled(text: string, pauseMs = 120): string {
  const [settled, settle] = useState(text);
  useEffect(() => {
    const timer = setTimeout(() => settle(text), pauseMs);
    return () => clearTimeout(timer);
  }, [text, pauseMs]);
  return settled;
}
