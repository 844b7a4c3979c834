/** Why a single sign-on ended at the sign-in page. Only the code travels in the address, so a link cannot put words there. */
export const REFUSALS = {
  no_role: "None of your groups has a role in Tidegate. Ask an admin to add you to one that has.",
  groups_withheld:
    "The provider did not list your groups, as Entra ID does not above 200 of them. Nothing about your user has changed. Ask an admin to have it send only the groups that are assigned to Tidegate.",
  no_email: "The provider gave no usable e-mail address for you. Ask an admin to check the scopes.",
  unverified_email: "The provider has not verified your e-mail address. Verify it there, or ask an admin.",
  deactivated: "Your user is deactivated. Ask an admin to reactivate it.",
  last_admin:
    "You are the last admin, and your groups would take that role away. Sign in with your password, and make another admin first.",
  access_denied: "The provider refused the sign-in, or you cancelled it.",
  failed: "Single sign-on did not finish. Try again; if it fails again, the server's log has the cause.",
} as const;
export type Refusal = keyof typeof REFUSALS;

export const toRefusal = (code: string | null): Refusal =>
  code && Object.hasOwn(REFUSALS, code) ? (code as Refusal) : "failed";
