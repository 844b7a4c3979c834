import clsx from "clsx";
import { CircleCheck, Info, type LucideIcon, OctagonAlert, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Prose } from "./prose";
import { TONE_SURFACE, TONE_TEXT, type Tone } from "./tone";

const ICONS: Partial<Record<Tone, LucideIcon>> = {
  success: CircleCheck,
  warning: TriangleAlert,
  danger: OctagonAlert,
};

type CalloutProps = {
  tone?: Tone;
  icon?: LucideIcon;
  title?: ReactNode;
  action?: ReactNode;
  role?: "alert" | "status";
  className?: string;
  /** A sentence from the API, in place of children. */
  text?: string | null;
  children?: ReactNode;
};

export function Callout({ tone = "neutral", icon, title, action, role, className, ...body }: CalloutProps) {
  const children = body.text ? <Prose text={body.text} /> : body.children;
  const Icon = icon ?? ICONS[tone] ?? Info;
  return (
    <div
      role={role}
      className={clsx(
        "flex flex-wrap items-center gap-x-4 gap-y-2 rounded-lg border px-3 py-2.5",
        TONE_SURFACE[tone],
        className,
      )}
    >
      <div className="flex min-w-0 grow basis-64 gap-2.5">
        <Icon aria-hidden className={clsx("mt-0.5 size-4 shrink-0", TONE_TEXT[tone])} />
        <div className="wrap-anywhere min-w-0 flex-1 space-y-1">
          {title && <p className="font-medium">{title}</p>}
          {children && <div>{children}</div>}
        </div>
      </div>
      {action}
    </div>
  );
}

/** The message of a failed call. With no error it shows nothing. */
export function ErrorCallout({
  error,
  ...rest
}: { error: Error | null | undefined } & Pick<CalloutProps, "title" | "action" | "className">) {
  if (!error) return null;
  return (
    <Callout tone="danger" role="alert" {...rest}>
      <span className="whitespace-pre-line">
        <Prose text={error.message} />
      </span>
    </Callout>
  );
}
