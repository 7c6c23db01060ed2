import "../shared/base.css";
import "../report/report.css";
import { Build } from "../report/data/build";
import { mountFrame } from "../report/frame";
import { overviewView } from "../report/overview/view";
import { Session } from "../report/session";
import { headersView, stepsView } from "../report/tables";
import { timelineView } from "../report/timeline/view";
import { extraViews } from "../report/views";
import { hasPart } from "../shared/page-data";

void Build.load().then((build) => {
  const session = new Session(build);
  document.getElementById("loading")?.remove();
  const ownViews = [overviewView, timelineView, stepsView, headersView].map((make) =>
    make(session),
  );
  const views = [...ownViews, ...extraViews].filter(({ part }) => hasPart(part));
  mountFrame(session, views);
});
