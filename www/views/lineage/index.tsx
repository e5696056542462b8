import { ViewHeader } from "../../components/view-header";

export function LineageView() {
  return (
    <div class="view fill">
      <ViewHeader title="Lineage" />
    </div>
  );
}
