import clsx from "clsx";
import type { LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";
import { TONE_SURFACE, TONE_TEXT, type Tone } from "./tone";

type BadgeProps = { tone?: Tone; icon?: LucideIcon } & ComponentProps<"span">;

export function Badge({ tone = "neutral", icon: Icon, className, children, ...rest }: BadgeProps) {
  return (
    <span
      className={clsx(
        "inline-flex h-5 shrink-0 items-center gap-1 whitespace-nowrap rounded-full border px-2 align-middle font-medium font-sans text-xs tracking-normal",
        TONE_SURFACE[tone],
        TONE_TEXT[tone],
        className,
      )}
      {...rest}
    >
      {Icon && <Icon aria-hidden className="-ml-0.5 size-3" />}
      {children}
    </span>
  );
}

export function SampleBadge() {
  return <Badge title="Sample data, made by the demo">Sample</Badge>;
}
