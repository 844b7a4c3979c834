// Plain JavaScript: `npm start` checks the settings before it installs or builds anything.
import table from "./settings.json" with { type: "json" };

/**
 * Every setting of the server. `unset` describes a default that is no fixed value.
 * @type {Record<string, { about: string, default?: string, unset?: string, pattern?: string, max?: number, form?: string }>}
 */
export const SETTINGS = table;

/** @type {(name: keyof typeof table, env?: Record<string, string | undefined>) => string} */
export const setting = (name, env = process.env) => env[name]?.trim() || SETTINGS[name]?.default || "";
