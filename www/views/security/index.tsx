import { ViewHeader } from "../../components/view-header";

export function SecurityView() {
  return (
    <div class="view fill">
      <ViewHeader title="Security" />
    </div>
  );
}
