export { parseYaml, YamlLimitError } from "@/lib/platform/yaml";
