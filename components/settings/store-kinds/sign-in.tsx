import { Field, Select } from "@/components/ui/field";
import { SettingField, type StoreFormProps } from "./kind";

export const SIGN_IN_LABELS = {
  auth: "Sign-in",
  token: "Token",
  clientId: "Client id",
  clientSecret: "Client secret",
  tokenUrl: "Token URL",
  scope: "Scope",
};

/** `defaultTokenUrl` is for a server that hands out tokens itself. */
export function SignInFields({ form, defaultTokenUrl }: { form: StoreFormProps; defaultTokenUrl?: string }) {
  const auth = String(form.settings.auth ?? "none");
  const setting = (name: keyof typeof SIGN_IN_LABELS) => ({ form, name, label: SIGN_IN_LABELS[name] });
  const secret = {
    type: "password",
    autoComplete: "new-password",
    required: !form.saved,
    hint: form.saved
      ? "Left empty, the saved one is kept, unless an address or the client id changes."
      : "It is stored encrypted.",
  };

  function choose(chosen: string) {
    const others = Object.entries(form.settings).filter(([name]) => !(name in SIGN_IN_LABELS));
    form.onChange({ ...Object.fromEntries(others), auth: chosen });
  }

  return (
    <>
      <Field label={SIGN_IN_LABELS.auth}>
        <Select value={auth} onChange={(event) => choose(event.target.value)}>
          <option value="none">None</option>
          <option value="bearer">Bearer token</option>
          <option value="oauth">OAuth client credentials</option>
        </Select>
      </Field>
      {auth === "bearer" && <SettingField {...setting("token")} {...secret} />}
      {auth === "oauth" && (
        <div className="grid gap-4 sm:grid-cols-2">
          <SettingField {...setting("clientId")} required />
          <SettingField {...setting("clientSecret")} {...secret} />
          <SettingField {...setting("tokenUrl")} required={!defaultTokenUrl} placeholder={defaultTokenUrl} />
          <SettingField {...setting("scope")} />
        </div>
      )}
    </>
  );
}
