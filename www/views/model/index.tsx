import { ViewHeader } from "../../components/view-header";

export function ModelView() {
  return (
    <div class="view fill">
      <ViewHeader title="Model" />
    </div>
  );
}
