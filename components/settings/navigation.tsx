"use client";

import Link from "next/link";
import { usePathname } from "next/navigation";
import { useHasRole } from "@/lib/client/me";

const PAGES = [
  { label: "Stores", href: "/settings/stores" },
  { label: "Branches", href: "/settings/branches" },
  { label: "Alerts", href: "/settings/alerts" },
  { label: "Users", href: "/settings/users", adminOnly: true },
  { label: "Tokens", href: "/settings/tokens", adminOnly: true },
  { label: "Your tokens", href: "/settings/personal-tokens" },
  { label: "Action log", href: "/settings/action-log", adminOnly: true },
  { label: "API", href: "/settings/api" },
];

export function SettingsNavigation() {
  const pathname = usePathname();
  const isAdmin = useHasRole("admin");
  return (
    <nav
      aria-label="Settings"
      className="mb-5 flex gap-5 overflow-x-auto shadow-[inset_0_-1px_var(--color-line)]"
    >
      {PAGES.filter(({ adminOnly }) => isAdmin || !adminOnly).map(({ label, href }) => (
        <Link
          key={href}
          href={href}
          aria-current={pathname === href ? "page" : undefined}
          className="flex h-9 shrink-0 items-center border-transparent border-b-2 font-medium text-muted -outline-offset-2 hover:text-ink aria-[current]:border-accent aria-[current]:text-ink"
        >
          {label}
        </Link>
      ))}
    </nav>
  );
}
