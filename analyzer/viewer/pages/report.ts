import "../shared/base.css";
import { extraViews } from "../report/views";
import { button, element } from "../shared/dom";
import { hasPart } from "../shared/page-data";
import { getState, setState } from "../shared/url-state";

const main = element("main");
const tabs = element("nav", { role: "tablist" });
document.body.append(tabs, main);
for (const view of extraViews.filter(({ part }) => hasPart(part))) {
  const open = () => {
    const panel = element("div", { role: "tabpanel", style: "padding:16px 20px;height:90vh" });
    main.replaceChildren(panel);
    setState("view", view.id);
    const nothing = () => undefined;
    void view.mount(panel, {
      current: nothing,
      onChange: nothing,
      selectProcess: nothing,
      showOnTimeline: nothing,
    });
  };
  tabs.append(button(view.title, open, { role: "tab" }));
  if (getState("view") === view.id) open();
}
