import { ViewHeader } from "../../components/view-header";

export function ReportView() {
  return (
    <div class="view fill">
      <ViewHeader title="Report" />
    </div>
  );
}
