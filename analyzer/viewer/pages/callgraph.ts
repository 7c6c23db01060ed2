import "../shared/base.css";
import type { GraphData } from "../callgraph/graph";
import { GraphPanel } from "../callgraph/panel";
import { element } from "../shared/dom";
import { pageData } from "../shared/page-data";
import { followHistory } from "../shared/url-state";

followHistory();
const main = element("main", { class: "callgraph-page", "aria-busy": "true" });
document.body.append(main);
void pageData<GraphData>().then((data) => {
  main.append(element("h1", {}, document.title), new GraphPanel(data).element);
  main.ariaBusy = null;
});
