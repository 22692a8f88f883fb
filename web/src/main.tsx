import "./styles/theme.css";
import "./styles/base.css";
import "./styles/layout.css";
import "./styles/controls.css";
import { render } from "preact";
import { App } from "./shell/App";
import { followLinksInPlace } from "./shell/router";
import { restoreTheme } from "./shell/theme";

restoreTheme();
followLinksInPlace();
render(<App />, document.body.appendChild(document.createElement("div")));
