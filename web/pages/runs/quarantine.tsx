import type { ReactNode } from "react";
import { post } from "../../api/client.ts";
import { useApi } from "../../api/queries.ts";
import type { ApiReply, Quarantine } from "../../api/types.ts";
import { Only } from "../../shell/me.tsx";
import { DialogButton } from "../../ui/actions.tsx";
import { Field, ReasonField } from "../../ui/controls.tsx";
import { dateTime, person } from "../../ui/format.ts";
import { Card } from "../../ui/layout.tsx";
import { Loaded } from "../../ui/states.tsx";

interface Named {
  suite: string;
  test: string;
}

export function ReleaseButton(named: Named): ReactNode {
  return (
    <DialogButton
      button={{ children: "Release" }}
      title="Release this test?"
      submit="Release"
      act={(fields) => post("/quarantines/release", { ...named, ...fields })}
      done="Released."
    >
      <p>Its failures turn the verdict red again.</p>
      <ReasonField />
    </DialogButton>
  );
}

function InForce({ named, quarantine: { until, by, reason } }: { named: Named; quarantine: Quarantine }): ReactNode {
  return (
    <>
      <p>
        <strong>Until {dateTime(until)}</strong>, by {person(by)}: {reason}
      </p>
      <Only from="reviewer" to="release it">
        <div>
          <ReleaseButton {...named} />
        </div>
      </Only>
    </>
  );
}

function Offer({ named }: { named: Named }): ReactNode {
  return (
    <>
      <p className="muted">A quarantined test still runs and is shown, but does not turn the verdict red.</p>
      <Only from="reviewer" to="quarantine a test">
        <div>
          <DialogButton
            button={{ children: "Quarantine" }}
            title="Quarantine this test"
            submit="Quarantine"
            act={({ day, reason = "" }) =>
              post("/quarantines", { ...named, until: new Date(`${day}T00:00`).toISOString(), reason })
            }
            done="Quarantined."
          >
            <Field label="Until" hint="The test counts again from the start of that day.">
              {(control) => <input {...control} name="day" type="date" max="9999-12-31" required />}
            </Field>
            <ReasonField required />
          </DialogButton>
        </div>
      </Only>
    </>
  );
}

export function QuarantineCard(named: Named): ReactNode {
  return (
    <Card title="Quarantine">
      <Loaded query={useApi<ApiReply<"listQuarantines">>("/quarantines")}>
        {({ quarantines }) => {
          const quarantine = quarantines.find(({ test }) => test.suite === named.suite && test.id === named.test);
          return quarantine ? <InForce named={named} quarantine={quarantine} /> : <Offer named={named} />;
        }}
      </Loaded>
    </Card>
  );
}
