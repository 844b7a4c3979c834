export { parseYaml, YamlLimitError } from "@/lib/model/common/yaml";
