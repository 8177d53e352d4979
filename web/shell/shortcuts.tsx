import { useNavigate } from "@tanstack/react-router";
import { type ReactNode, useEffect, useState } from "react";
import { Button } from "../ui/controls.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Facts } from "../ui/layout.tsx";
import { MENU } from "./places.ts";

const PLACES = Object.values(MENU).flat();

const KEYS = [
  ["Next row", "j"],
  ["Previous row", "k"],
  ["Open the row", "Enter"],
  ...PLACES.map(({ title, key }) => [`Go to ${title}`, `g ${key}`]),
  ["This list", "?"],
];

function moveAmongRows(step: 1 | -1): void {
  const rows = [...document.querySelectorAll<HTMLElement>("main .row-link")];
  const current = rows.indexOf(document.activeElement as HTMLElement);
  rows[current < 0 ? 0 : current + step]?.focus();
}

function isForThePage({ ctrlKey, metaKey, altKey, target }: KeyboardEvent): boolean {
  return !ctrlKey && !metaKey && !altKey && !(target as Element).closest("input, textarea, select, dialog");
}

/** Shortcuts only move about. No key decides or spends anything. */
export function Shortcuts(): ReactNode {
  const navigate = useNavigate();
  const [isListed, setListed] = useState(false);
  useEffect(() => {
    let previous = "";
    function onKey(event: KeyboardEvent): void {
      if (!isForThePage(event)) return;
      const place = previous === "g" && PLACES.find(({ key }) => key === event.key);
      previous = event.key;
      if (place) navigate({ to: place.to });
      else if (event.key === "j") moveAmongRows(1);
      else if (event.key === "k") moveAmongRows(-1);
      else if (event.key === "?") setListed(true);
    }
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, [navigate]);
  return (
    <>
      <Button
        look="quiet"
        icon="keyboard"
        aria-label="Keyboard shortcuts"
        title="Keyboard shortcuts"
        onClick={() => setListed(true)}
      />
      {isListed && (
        <Dialog title="Keyboard shortcuts" onClose={() => setListed(false)}>
          {(close) => (
            <>
              <Facts facts={Object.fromEntries(KEYS.map(([what, keys]) => [what, <kbd key={keys}>{keys}</kbd>]))} />
              <div className="row form-buttons">
                <Button onClick={close}>Close</Button>
              </div>
            </>
          )}
        </Dialog>
      )}
    </>
  );
}
