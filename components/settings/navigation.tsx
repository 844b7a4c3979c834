"use client";

import { PageLinks } from "@/components/ui/page-links";
import { useHasRole } from "@/lib/client/me";

const PAGES = [
  { label: "Stores", href: "/settings/stores" },
  { label: "Branches", href: "/settings/branches" },
  { label: "Retention", href: "/settings/retention" },
  { label: "Alerts", href: "/settings/alerts" },
  { label: "Users", href: "/settings/users", adminOnly: true },
  { label: "Tokens", href: "/settings/tokens", adminOnly: true },
  { label: "Your tokens", href: "/settings/personal-tokens" },
  { label: "Action log", href: "/settings/action-log", adminOnly: true },
  { label: "API", href: "/settings/api" },
];

export function SettingsNavigation() {
  const isAdmin = useHasRole("admin");
  return <PageLinks label="Settings" pages={PAGES.filter(({ adminOnly }) => isAdmin || !adminOnly)} />;
}
