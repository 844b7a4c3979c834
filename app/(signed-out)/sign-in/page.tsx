import type { Metadata } from "next";
import { SignIn } from "@/components/access/sign-in";

export const metadata: Metadata = { title: "Sign in" };

export default function Page() {
  return <SignIn />;
}
