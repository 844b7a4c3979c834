"use client";

import clsx from "clsx";
import { Check, Copy } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { Button } from "./button";

const CONFIRMATION_MS = 2000;

/** A command, a statement or a secret, with a button that copies it. */
export function CopyCommand({
  command,
  label = "Copy",
  className,
}: {
  command: string;
  label?: string;
  className?: string;
}) {
  const text = useRef<HTMLElement>(null);
  const [copied, setCopied] = useState(false);

  useEffect(() => {
    if (!copied) return;
    const timer = setTimeout(() => setCopied(false), CONFIRMATION_MS);
    return () => clearTimeout(timer);
  }, [copied]);

  async function copy() {
    try {
      await navigator.clipboard.writeText(command);
      setCopied(true);
    } catch {
      // A page served over plain HTTP has no clipboard API.
      if (text.current) window.getSelection()?.selectAllChildren(text.current);
      setCopied(document.execCommand("copy"));
    }
  }

  return (
    <div
      className={clsx(
        "flex items-start gap-2 rounded-md border bg-subtle p-0.5 pl-3 text-left text-ink",
        className,
      )}
    >
      <code ref={text} className="wrap-anywhere min-w-0 flex-1 whitespace-pre-wrap py-1.25 font-mono text-xs">
        {command}
      </code>
      <Button
        variant="ghost"
        size="icon"
        icon={copied ? Check : Copy}
        aria-label={copied ? "Copied" : label}
        onClick={copy}
      />
    </div>
  );
}
