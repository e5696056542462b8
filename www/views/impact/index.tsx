import { ViewHeader } from "../../components/view-header";

export function ImpactView() {
  return (
    <div class="view fill">
      <ViewHeader title="Impact" />
    </div>
  );
}
