export type Tone = "neutral" | "accent" | "success" | "warning" | "danger" | "orange" | "violet";

export const TONE_TEXT: Record<Tone, string> = {
  neutral: "text-muted",
  accent: "text-accent",
  success: "text-success",
  warning: "text-warning",
  danger: "text-danger",
  orange: "text-orange",
  violet: "text-violet",
};

/** A tinted background, with the colour for its border if it has one. */
export const TONE_SURFACE: Record<Tone, string> = {
  neutral: "border-line bg-subtle",
  accent: "border-accent/25 bg-accent-soft",
  success: "border-success/25 bg-success-soft",
  warning: "border-warning/25 bg-warning-soft",
  danger: "border-danger/25 bg-danger-soft",
  orange: "border-orange/25 bg-orange-soft",
  violet: "border-violet/25 bg-violet-soft",
};
