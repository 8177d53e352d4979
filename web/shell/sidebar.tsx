import { Link } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { keepToken } from "../api/token.ts";
import { useInboxSize } from "../pages/inbox/inbox.tsx";
import { Button } from "../ui/controls.tsx";
import { person, sentenceCase } from "../ui/format.ts";
import { Icon } from "../ui/icon.tsx";
import { Logo } from "./logo.tsx";
import { useMe } from "./me.tsx";
import { INBOX, MENU } from "./places.ts";
import { Shortcuts } from "./shortcuts.tsx";
import { ThemeSwitch } from "./theme.tsx";

export function Sidebar(): ReactNode {
  const { name, role, project } = useMe();
  const waiting = useInboxSize();
  // Only a narrow screen folds the menu.
  const [isOpen, setOpen] = useState(false);
  return (
    <header className="sidebar">
      <div className="masthead">
        <Link className="brand" to="/" onClick={() => setOpen(false)}>
          <Logo project={project} />
        </Link>
        <Button icon="menu" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
          Menu
        </Button>
      </div>
      <div className="menu" data-open={isOpen}>
        <nav aria-label="Pages">
          {Object.entries(MENU).map(([group, places]) => (
            <ul key={group} aria-label={group}>
              {places.map((place) => (
                <li key={place.title}>
                  <Link className="menu-link" to={place.to} onClick={() => setOpen(false)}>
                    <Icon name={place.icon} />
                    {place.title} {place === INBOX && waiting > 0 && <span className="menu-count">{waiting}</span>}
                  </Link>
                </li>
              ))}
            </ul>
          ))}
        </nav>
        <div className="account">
          <div className="person">
            <p className="small">
              <strong>{person(name)}</strong>
              <br />
              <span className="muted">{sentenceCase(role)}</span>
            </p>
            <Button
              look="quiet"
              icon="sign-out"
              aria-label="Sign out"
              title="Sign out"
              onClick={() => keepToken(null)}
            />
          </div>
          <div className="row apart">
            <ThemeSwitch />
            <Shortcuts />
          </div>
        </div>
      </div>
    </header>
  );
}
