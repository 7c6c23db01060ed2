import "../shared/base.css";
import { element } from "../shared/dom";
import { pageData } from "../shared/page-data";

void pageData<{ wall_s: number }>().then((summary) => {
  document.body.append(element("p", {}, `Wall time: ${summary.wall_s.toFixed(1)} s`));
});
