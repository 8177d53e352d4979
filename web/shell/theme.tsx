import { type ReactNode, useState } from "react";
import { Segments } from "../ui/controls.tsx";

const KEY = "fairgreen.theme";

const THEMES = [
  ["auto", "Auto"],
  ["light", "Light"],
  ["dark", "Dark"],
] as const;

export function applyTheme(): void {
  document.documentElement.dataset.theme = localStorage.getItem(KEY) ?? "auto";
}

export function ThemeSwitch(): ReactNode {
  const [theme, setTheme] = useState(document.documentElement.dataset.theme ?? "auto");
  function choose(chosen: string): void {
    localStorage.setItem(KEY, chosen);
    applyTheme();
    setTheme(chosen);
  }
  return <Segments label="Theme" options={THEMES} value={theme} onChange={choose} />;
}
