import { SettingField, type StoreFormProps, type StoreKind } from "./kind";

const labels = {
  url: "Connection URL",
  writerRole: "Writer role",
  reviewerRole: "Reviewer role",
  publishTimeout: "Publish timeout",
};

function PostgresForm(form: StoreFormProps) {
  const setting = (name: keyof typeof labels) => ({ form, name, label: labels[name] });
  return (
    <>
      <SettingField
        {...setting("url")}
        required
        placeholder="postgresql://tidegate:password@host:5432/warehouse"
        hint={
          form.saved
            ? "Left as it is, it keeps the saved password. If you change it, include the password."
            : "Tidegate's own role, which needs no superuser. The password is stored encrypted."
        }
      />
      <SettingField
        {...setting("writerRole")}
        hint="The role that pipelines connect as. It may write to a branch until submit."
      />
      <SettingField
        {...setting("reviewerRole")}
        hint="A role that may query a version before it is published."
      />
      <SettingField
        {...setting("publishTimeout")}
        placeholder="5m"
        hint="How long a publish may wait for long-running readers."
      />
    </>
  );
}

export const postgres: StoreKind = { label: "Postgres", labels, Form: PostgresForm };
