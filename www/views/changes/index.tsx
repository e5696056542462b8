import { Empty } from "../../components/states";
import { ViewHeader } from "../../components/view-header";
import { PublishedPickers } from "../../panels/files";

export function ChangesView() {
  return (
    <div class="view">
      <ViewHeader title="What does republishing do?" />
      <div class="card">
        <Empty icon="changes" title="Add the published version" actions={<PublishedPickers primary />}>
          Download the copy that is in the service now, or take the last one that you published. You will see
          what changes, and which visuals break, in every open report.
        </Empty>
      </div>
    </div>
  );
}
