export const CONFIG_FILE = "fairgreen.yaml";
