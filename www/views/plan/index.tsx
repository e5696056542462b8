import { useMemo } from "preact/hooks";
import { Button } from "../../components/button";
import { Loaded } from "../../components/states";
import { ViewHeader } from "../../components/view-header";
import type { PlanSlice } from "../../generated/engine.js";
import { useStore } from "../../state/context";
import { useSlice } from "../../state/slice";
import { Steps } from "./steps";
import { Todos } from "./todos";

export function PlanView() {
  const { signingOff } = useStore();
  const slice = useSlice("publishPlan");
  const signOff = () => {
    signingOff.value = true;
  };
  return (
    <div class="view">
      <ViewHeader
        title="What happens when you publish"
        detail="Each step as the Power BI service will take it, for these files and your target."
      >
        <Button icon="print" onClick={signOff}>
          Sign-off sheet
        </Button>
      </ViewHeader>
      <Loaded slice={slice}>{(data) => <Plan data={data} />}</Loaded>
    </div>
  );
}

function Plan({ data: { plan, objects } }: { data: PlanSlice }) {
  const byId = useMemo(() => new Map(objects.map((object) => [object.id, object])), [objects]);
  return (
    <div class="plan-columns">
      <Steps steps={plan.steps} objects={byId} />
      <Todos todos={plan.todos} objects={byId} />
    </div>
  );
}
