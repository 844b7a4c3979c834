import type { Metadata } from "next";
import { PersonalTokens } from "@/components/settings/personal-tokens";

export const metadata: Metadata = { title: "Your tokens" };

export default function Page() {
  return <PersonalTokens />;
}
