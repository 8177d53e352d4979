import { type ComponentProps, type ReactNode, useEffect, useId, useState } from "react";
import { useFilter } from "./address.ts";
import { sentenceCase } from "./format.ts";
import { Icon, type IconName } from "./icon.tsx";

export interface ButtonProps extends ComponentProps<"button"> {
  look?: "primary" | "danger" | "quiet";
  icon?: IconName;
  busy?: boolean;
}

/** A busy button ignores presses but is not disabled, which would drop the keyboard's focus. */
export function Button({ look, icon, busy = false, children, onClick, ...rest }: ButtonProps): ReactNode {
  return (
    <button
      type="button"
      className="button"
      data-look={look}
      aria-disabled={busy || undefined}
      onClick={busy ? (event) => event.preventDefault() : onClick}
      {...rest}
    >
      {busy ? <Icon name="busy" /> : icon && <Icon name={icon} />}
      {children}
    </button>
  );
}

interface FieldProps {
  label: string;
  hint?: string;
  children(control: { id: string; className: string; "aria-describedby"?: string }): ReactNode;
}

export function Field({ label, hint, children }: FieldProps): ReactNode {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {children({ id, className: "input", "aria-describedby": hint && `${id}-hint` })}
      {hint && (
        <p id={`${id}-hint`} className="muted small">
          {hint}
        </p>
      )}
    </div>
  );
}

export function ReasonField({ required = false }: { required?: boolean }): ReactNode {
  return (
    <Field label={required ? "Reason" : "Reason (optional)"} hint="Kept in the audit log, with your name.">
      {(control) => <textarea {...control} name="reason" rows={2} maxLength={2000} required={required} />}
    </Field>
  );
}

interface ChoiceProps extends ComponentProps<"input"> {
  label: string;
  hint: string;
}

export function Choice({ label, hint, ...input }: ChoiceProps): ReactNode {
  return (
    <label className="choice">
      <input type="radio" {...input} />
      <span>
        <strong>{label}</strong>
        <br />
        <span className="muted small">{hint}</span>
      </span>
    </label>
  );
}

interface ChoicesProps {
  label: string;
  name: string;
  /** Without a label, an option shows its value. */
  options: { value: string; label?: string; hint: string }[];
  chosen: string | null;
}

export function Choices({ label, name, options, chosen }: ChoicesProps): ReactNode {
  return (
    <fieldset className="choices" aria-label={label}>
      {options.map(({ value, label = sentenceCase(value), hint }) => (
        <Choice
          key={value}
          name={name}
          value={value}
          label={label}
          hint={hint}
          defaultChecked={value === chosen}
          required
        />
      ))}
    </fieldset>
  );
}

interface SegmentsProps<Value> {
  label: string;
  options: readonly (readonly [value: Value, words: string])[];
  value: Value;
  onChange(value: Value): void;
}

export function Segments<Value>({ label, options, value, onChange }: SegmentsProps<Value>): ReactNode {
  return (
    <fieldset className="segments" aria-label={label}>
      {options.map(([option, words]) => (
        <button key={String(option)} type="button" aria-pressed={option === value} onClick={() => onChange(option)}>
          {words}
        </button>
      ))}
    </fieldset>
  );
}

/** Each search is a query on the server, so it waits for a pause in the typing. */
const TYPING_PAUSE_MS = 250;

/** What is searched for, and the box to type it in. It lives in the address. */
export function useSearchBox(label: string): [search: string, box: ReactNode] {
  const [typed, setTyped] = useFilter("search");
  const [settled, setSettled] = useState(typed);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(typed), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  const box = (
    <input
      className="input"
      type="search"
      aria-label={label}
      placeholder="Search"
      defaultValue={typed}
      onChange={({ target }) => setTyped(target.value)}
    />
  );
  return [settled, box];
}
