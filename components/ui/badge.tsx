import clsx from "clsx";
import type { ComponentProps } from "react";
import { TONE_SURFACE, TONE_TEXT, type Tone } from "./tone";

export function Badge({ tone = "neutral", className, ...rest }: { tone?: Tone } & ComponentProps<"span">) {
  return (
    <span
      className={clsx(
        "inline-flex h-5 shrink-0 items-center gap-1 whitespace-nowrap rounded-full border px-2 align-middle font-medium font-sans text-xs tracking-normal",
        TONE_SURFACE[tone],
        TONE_TEXT[tone],
        className,
      )}
      {...rest}
    />
  );
}

export function SampleBadge() {
  return <Badge title="Sample data, made by the demo">Sample</Badge>;
}
